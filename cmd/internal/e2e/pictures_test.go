//go:build linux

package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/cmd/internal/rig"
	"github.com/leap-app/leap/host"
)

func (u *user) pictures(on bool) { u.do(nil, "config", "set", "visual.track_enabled", fmt.Sprint(on)) }

// album lists the profile's pictures, which only their owner may read.
func (u *user) album() (paths []string) {
	u.must(filepath.WalkDir(u.leap.Home, func(path string, d fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".png" {
			return err
		}
		info, err := d.Info()
		if paths = append(paths, path); err == nil && info.Mode().Perm() != 0o600 {
			u.t.Errorf("%s has the mode %v", path, info.Mode())
		}
		return err
	}))
	if dir := os.Getenv("E2E_SHOTS"); dir != "" {
		os.CopyFS(filepath.Join(dir, u.t.Name()), os.DirFS(filepath.Join(u.leap.Home, "profiles/default/pictures")))
	}
	return paths
}

// colours counts the pixels of a picture that are pure red and pure green.
func (u *user) colours(path string) (red, green int) {
	u.t.Helper()
	file, err := os.Open(path)
	u.must(err)
	defer file.Close()
	picture, err := png.Decode(file)
	u.must(err)
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			if r, g, b, _ := picture.At(x, y).RGBA(); r == 0xffff && g+b == 0 {
				red++
			} else if g == 0xffff && r+b == 0 {
				green++
			}
		}
	}
	return red, green
}

// All that is secret here is red, and the rest is green.
const redSecrets = `<style>.s {background: #f00} #name {background: #0f0}</style>
<form onsubmit="save(); echo.textContent = 'You gave ' + pw.value; return false">
<p><label>Name <input name=name id=name></label> <label>Password <input class=s type=password name=pw id=pw></label>
<p><label>API key <input class=s value=abc></label> <span class=s>Card 4111 1111 1111 1111</span>
<p><button>Save</button></form><p><span class=s id=echo></span></p><p id=out role=status></p>`

func TestFramesShowNoSecret(t *testing.T) {
	u := newUser(t)
	site := u.serve(redSecrets)
	u.pictures(true)
	s := u.teach(func() {
		u.Fill(host.TextField, "Name", "Ann")
		u.Fill(host.Password, "Password", "taught-s3cret")
		u.Click(host.PushButton, "Save")
		u.See("Saved Ann")
	})
	u.wantSteps(s, "Fill Name with {{name}}", "Fill Password with {{password}}", "Press Save")
	for i, st := range s.Steps {
		if st.Picture == "" || st.Weaker {
			t.Errorf("step %d: %+v", i+1, st)
		}
	}
	u.change(site, redSecrets)
	u.run("name=Bo", "password=run-s3cret")
	u.wantPosts(site, "name=Bo&pw=run-s3cret")
	u.impatient()
	u.change(site, strings.Replace(redSecrets, ">Save<", " disabled>Save<", 1))
	halt, _ := u.try("name=Cy", "password=run-s3cret")
	if halt.Status != "halted" || halt.Picture == "" || !strings.Contains(halt.Note, halt.Picture) {
		t.Errorf("%+v", halt)
	}
	// Three steps were taught, three run, and two before the halt.
	album := u.album()
	if len(album) != 9 {
		t.Errorf("the pictures are %q", album)
	}
	for _, path := range album {
		if red, green := u.colours(path); red > 0 || green < 1000 {
			t.Errorf("%s has %d pixels of secrets, and %d of the name", path, red, green)
		}
	}

	u.do(nil, "config", "unset", "visual.track_enabled")
	if halt, _ = u.try("name=Di", "password=run-s3cret"); halt.Status != "halted" || halt.Picture != "" || len(u.album()) != len(album) {
		t.Errorf("by default: %+v, %q", halt, u.album())
	}
	u.do(nil, "skills", "export", "task", "-o", filepath.Join(u.dir, "out"))
	if files, _ := os.ReadDir(filepath.Join(u.dir, "out")); len(files) != 3 {
		t.Errorf("the export holds %v", files)
	}
	u.must(u.app().ForgetSession(t.Context(), s.Trajectory))
	if left := u.album(); len(left) != len(album)-len(s.Steps) {
		t.Errorf("without the demonstration, the pictures are %q", left)
	}
	if u.do(nil, "skills", "delete", "task", "--yes"); u.album() != nil {
		t.Errorf("without the skill, the pictures are %q", u.album())
	}
}

// dialog starts zenity, whose answer goes to the file "answer". A bare one exposes no elements.
func (u *user) dialog(bare bool, args ...string) (app rig.App, w host.Window) {
	u.t.Helper()
	argv := []string{"sh", "-c", `exec zenity --title Filing "$@" >answer`, "sh"}
	if bare {
		argv = append([]string{"env", "NO_AT_BRIDGE=1"}, argv...)
	}
	app, err := rig.StartApp(u.dir, append(argv, args...)...)
	u.must(err)
	u.t.Cleanup(func() { u.close(app, "zenity") })
	u.Switch("zenity")
	return app, u.drawn()
}

// drawn waits until the front window has something in it and is at rest, and returns it.
func (u *user) drawn() (w host.Window) {
	u.t.Helper()
	last := ""
	u.must(rig.Await(func() error {
		u.Do("sleep", "0.1")
		windows, _ := u.Eyes.Windows(context.Background())
		w, _ = host.Front(windows)
		picture, err := u.Eyes.Capture(context.Background(), w.Bounds)
		if err != nil {
			return err
		}
		pix := picture.(*image.RGBA).Pix
		shades := map[byte]bool{}
		for _, v := range pix[len(pix)/2:] {
			shades[v] = true
		}
		if was := last; len(shades) > 50 {
			if last = string(pix); was == last {
				return nil
			}
		}
		return errors.New("the window is still being drawn")
	}))
	return w
}

func TestTargetsWithNoElementsAreFoundByPictures(t *testing.T) {
	t.Run("in an app", workABareApp)
	t.Run("on a canvas", workACanvas)
}

func workABareApp(t *testing.T) {
	u := newUser(t)
	u.pictures(true)
	entry := func(labels ...string) (args []string) {
		args = []string{"--entry", "--text", "Folder", "--ok-label", labels[0]}
		for _, label := range labels[1:] {
			args = append(args, "--extra-button", label)
		}
		return args
	}
	// The person learns where the button is from a copy that has elements.
	app, w := u.dialog(false, entry("File it", "File 12")...)
	button := u.Find(host.PushButton, "File it")
	u.close(app, "zenity")
	_, bare := u.dialog(true, entry("File it", "File 12")...)
	s := u.teach(func() {
		u.Type("taught-text")
		u.ClickAt(host.Point{X: button.X + 12 + bare.Bounds.X - w.Bounds.X, Y: button.Y + 9 + bare.Bounds.Y - w.Bounds.Y})
		u.awaitGone("zenity")
	})
	u.wantFile("answer", "taught-text")
	u.wantSteps(s, "Type {{keys}} in zenity", "Press picture 1")
	if press := s.Steps[1]; !s.Steps[0].Weaker || !press.Weaker || !press.Commits || press.Picture == "" || len(press.Expect) != 1 || len(u.album()) != 1 {
		t.Errorf("%+v, with the pictures %q", s.Steps, u.album())
	}
	if shown, err := u.leap.Command("skills", "show", "task").Output(); bytes.Count(shown, []byte("[weaker: by sight]")) != 2 {
		t.Errorf("%v: %s", err, shown)
	}
	u.neverStored("taught-text")
	u.do(nil, "relearn")

	u.dialog(true, append(entry("File it", "File in", "File it all"), "--width", "700")...)
	u.Do("getactivewindow", "windowmove", "30", "500")
	u.drawn()
	if r, _ := u.try("keys=Q3"); r.Status != "unverified" {
		t.Errorf("in a moved and wider window: %+v", r)
	}
	u.awaitGone("zenity")
	u.wantFile("answer", "Q3")

	u.impatient()
	for why, labels := range map[string][]string{"nothing in the window looks like": {"File in", "File it all"}, "2 places": {"File it", "File it"}} {
		app, _ = u.dialog(true, entry(labels...)...)
		u.halts([]string{"step 2", why}, "keys=Q4")
		u.wantFile("answer", "")
		u.close(app, "zenity")
	}

	u.pictures(false)
	u.dialog(true, entry("File it")...)
	var refusal api.Error
	if code, _ := u.leap.JSON(&refusal, runArgs([]string{"keys=Q5"})...); code != 1 || !strings.Contains(refusal.Message, "visual.track_enabled") {
		t.Errorf("with pictures off: exit %d, %+v", code, refusal)
	}
	u.wantFile("answer", "")
	var started api.Teaching
	if u.do(&started, "teach", "start"); !strings.Contains(fmt.Sprint(started.Warnings), "visual.track_enabled") {
		t.Errorf("with pictures off: %+v", started)
	}
	u.do(nil, "teach", "cancel")
}

// drawnButtons is a page with a canvas, on which each label is a button that posts it.
func drawnButtons(labels string) string {
	return `<canvas id=c width=600 height=120></canvas><p id=out role=status></p><script>
const labels = ` + labels + `, g = c.getContext('2d');
g.font = '15px sans-serif'; g.textAlign = 'center';
labels.forEach((l, i) => { g.fillStyle = '#ddd'; g.fillRect(20 + 140*i, 20, 120, 36); g.fillStyle = '#000'; g.fillText(l, 80 + 140*i, 43) });
c.onclick = e => save({name: labels[Math.floor((e.offsetX - 20) / 140)]});
</script>`
}

func workACanvas(t *testing.T) {
	u := newUser(t)
	u.pictures(true)
	site := u.serve(drawnButtons(`['Approve', 'Reject']`))
	var canvas host.Rect
	u.Await("the canvas", func(s *host.Scene) bool {
		for _, n := range s.Nodes {
			if n.ID == "c" {
				canvas = n.Bounds
			}
		}
		return !canvas.Empty()
	})
	s := u.teach(func() {
		u.ClickAt(host.Point{X: canvas.X + 35, Y: canvas.Y + 30})
		u.See("Saved Approve")
	})
	u.wantSteps(s, "Press picture 1")
	u.change(site, drawnButtons(`['Reject', 'Defer', 'Approve']`))
	u.run()
	u.wantPosts(site, "name=Approve")
	u.impatient()
	u.change(site, drawnButtons(`['Approved', 'Reject']`))
	u.halts([]string{"nothing in the window looks like"})
	u.wantPosts(site)
}
