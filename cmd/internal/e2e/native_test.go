//go:build linux

package e2e

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/leap-app/leap/cmd/internal/rig"
	"github.com/leap-app/leap/host"
)

// mousepad starts an editor that shares nothing with an earlier one, such as its crash recovery.
func (u *user) mousepad(args ...string) rig.App {
	home := u.t.TempDir()
	return u.start("mousepad", append([]string{"env", "XDG_CONFIG_HOME=" + home, "XDG_DATA_HOME=" + home, "GSETTINGS_BACKEND=memory", "mousepad", "--disable-server"}, args...)...)
}

func (u *user) saveAs(path string) {
	u.Find(host.TextField, "Name")
	u.Await("the path in the dialog", func(s *host.Scene) bool { // its completion garbles quick typing now and then
		if i := s.Focus(); i >= 0 && s.Nodes[i].Value == path {
			return true
		}
		u.Key("ctrl+a")
		u.Do("type", "--delay", "25", path)
		return false
	})
	u.Find(host.PushButton, "Save")
}

func TestMousepadNewNoteSaveAs(t *testing.T) {
	u := newUser(t)
	u.mousepad()
	s := u.teach(func() {
		u.Click(host.Menu, "Edit") // a look into a menu
		u.Key("Escape")
		u.Click(host.Menu, "File")
		u.Click(host.MenuItem, "New")
		u.See("Untitled 2")
		u.Type("Dear Ann,")
		u.Key("Return")
		u.Type("the frist")
		u.Key("ctrl+BackSpace")
		u.Type("first note.")
		u.Key("ctrl+o") // a dialog that is cancelled
		u.Find(host.PushButton, "Cancel")
		u.Do("sleep", "0.7") // nobody cancels a dialog that they have not read
		u.Click(host.PushButton, "Cancel")
		u.Click(host.Menu, "File")
		u.Click(host.MenuItem, "Save As...")
		u.saveAs(filepath.Join(u.dir, "first.txt"))
		u.Click(host.PushButton, "Save")
		u.See("first.txt")
	})
	u.wantFile("first.txt", "Dear Ann,\nthe first note.")
	u.wantSteps(s, "Choose File > New", "Type {{text}} at the end of the text area", "Choose File > Save As...", "Fill Name with {{name}}", "Press Save")

	u.Do("getactivewindow", "windowmove", "40", "300")
	for name, text := range map[string]string{"zweite ü.md": "Grüße,\n\t日本語 $(x) {{text}} 😀", "third.txt": "plain"} {
		u.run("text="+text, "name="+filepath.Join(u.dir, name))
		u.wantFile(name, text)
	}

	u.impatient()
	u.halts([]string{"step 5", "dialog"}, "text=overwritten", "name="+filepath.Join(u.dir, "first.txt"))
	u.wantFile("first.txt", "Dear Ann,\nthe first note.")
}

func TestMousepadByShortcutsAndLaunched(t *testing.T) {
	u := newUser(t)
	editor := u.mousepad()
	s := u.teach(func() {
		u.Type("taught")
		u.Key("ctrl+shift+s")
		u.saveAs(filepath.Join(u.dir, "a.txt"))
		u.Key("Return")
		u.See("a.txt")
	})
	u.wantSteps(s, "Type {{text}} at the end of the text area", "Press Ctrl+Shift+S in mousepad", "Fill Name with {{name}}", "Press Return in Name")
	u.close(editor, "mousepad")
	t.Cleanup(func() { // Leap started this one
		windows, _ := u.Eyes.Windows(context.Background())
		for _, w := range windows {
			if w.App.ID == "mousepad" {
				syscall.Kill(w.PID, syscall.SIGKILL)
			}
		}
		u.awaitGone("mousepad")
	})
	u.run("text=launched", "name="+filepath.Join(u.dir, "b.txt"))
	u.wantFile("b.txt", "launched")
}

func TestCalculatorResultIntoMousepad(t *testing.T) {
	for name, way := range map[string]struct {
		calculate func(*user)
		steps     []string
		params    []string
	}{
		"typed": {func(u *user) { u.Type("12*34"); u.Key("Return") },
			[]string{"Type {{keys}} in galculator", "Press Return in galculator"}, []string{"keys=111*9"}},
		"clicked": {func(u *user) {
			for _, key := range strings.Fields("1 2 * 3 4 =") {
				u.Click(host.PushButton, key)
			}
		}, []string{"Enter {{number}} on the keypad", "Press *", "Enter {{number_2}} on the keypad", "Press ="}, []string{"number=111", "number_2=9"}},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			u.must(os.WriteFile(filepath.Join(u.dir, "sums.txt"), []byte("Sums:"), 0o600))
			u.mousepad("sums.txt")
			u.Do("getactivewindow", "windowmove", "0", "0")
			u.start("galculator", "galculator")
			u.Do("getactivewindow", "windowmove", "800", "100")
			s := u.teach(func() {
				way.calculate(u)
				u.See("408")
				u.Key("ctrl+c")
				u.ClickAt(host.Point{X: 300, Y: 300})
				u.Key("Return", "ctrl+v", "ctrl+s")
				u.Await("the save", func(s *host.Scene) bool { return !strings.HasPrefix(s.Window.Title, "*") })
			}, "--watch", u.dir)
			u.wantFile("sums.txt", "Sums:\n408")
			u.wantSteps(s, append(way.steps, "Read the text shown in galculator as {{copied}}", `Type "\n{{copied}}" at the end of the text area`, "Press Ctrl+S in mousepad")...)
			u.run(way.params...)
			u.wantFile("sums.txt", "Sums:\n408\n999")
		})
	}
}

func TestNativeDialogWithPassword(t *testing.T) {
	bothWays(t, func(t *testing.T, u *user) {
		ask := func(file string) {
			u.start("zenity", "sh", "-c", "zenity --forms --title=Account --add-entry=User --add-password=Password --add-combo=Plan --combo-values='Free|Pro|Team' >"+file)
		}
		answered := func(file, want string) {
			u.awaitGone("zenity")
			rig.Await(func() error { _, err := os.Stat(filepath.Join(u.dir, file)); return err })
			u.wantFile(file, want)
		}
		ask("taught")
		s := u.teach(func() {
			u.Fill(host.TextField, "User", "ann")
			u.Key("Tab")
			u.Type("taught-s3cret")
			u.Click(host.Choice, "Plan")
			u.Do("sleep", "0.3", "key", "Down", "Return")
			u.Click(host.PushButton, "OK")
		})
		answered("taught", "ann|taught-s3cret|Pro")
		u.wantSteps(s, "Fill User with {{user}}", "Fill Password with {{password}}", "Choose {{plan}} in Plan", "Press OK")
		ask("run")
		u.run("user=bö", "password=öther-s3cret", "plan=Team")
		answered("run", "bö|öther-s3cret|Team")
		u.neverStored("s3cret")
	})
}
