//go:build linux

package e2e

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/host"
)

const guestForm = `<form onsubmit="save().then(() => reset()); return false">
<p><label>Name <input name=name></label><p><label>Postcode <input name=postcode></label><p><label>Arrives <input name=arrives type=date></label>
<p><label>Email <input name=email></label><p><button>Save</button></form><p id=out>`

// guest returns what the site must receive for a row of guestSheet.
func guest(row int) string {
	return fmt.Sprintf("arrives=%s&email=g%d@example.org&name=Guest %[2]d&postcode=%05d", arrival(row), row, 100+row)
}

func arrival(row int) string {
	return time.Date(2031, 4, 10+row, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}

// guestSheet writes a document for Calc with a title, zero-padded numbers, dates and formulas.
func (u *user) guestSheet(rows int) string {
	text := func(cells ...string) (xml string) {
		for _, c := range cells {
			xml += `<table:table-cell office:value-type="string"><text:p>` + c + `</text:p></table:table-cell>`
		}
		return xml
	}
	const styles = `
<number:number-style style:name="five"><number:number number:decimal-places="0" number:min-integer-digits="5"/></number:number-style>
<number:date-style style:name="dmy"><number:day number:style="long"/><number:text>/</number:text><number:month number:style="long"/><number:text>/</number:text><number:year number:style="long"/></number:date-style>
<style:style style:name="code" style:family="table-cell" style:data-style-name="five"/><style:style style:name="day" style:family="table-cell" style:data-style-name="dmy"/>
`
	doc := `<table:table-column table:number-columns-repeated="5"/>
<table:table-row>` + text("Guests in spring") + `</table:table-row><table:table-row>` + text("NAME", "Post code", "E-mail", "Arrives", "Notes") + `</table:table-row>`
	for row := 1; row <= rows; row++ {
		doc += fmt.Sprintf(`<table:table-row>%s<table:table-cell table:style-name="code" office:value-type="float" office:value="%d"/>
<table:table-cell table:formula="of:=&quot;g&quot;&amp;(ROW()-2)&amp;&quot;@example.org&quot;"/>
<table:table-cell table:style-name="day" office:value-type="date" office:date-value="%s"/></table:table-row>`, text(fmt.Sprint("Guest ", row)), 100+row, arrival(row))
	}
	return u.spreadsheet(styles, doc)
}

// spreadsheet writes a document with one table, and returns its path.
func (u *user) spreadsheet(styles, table string) string {
	doc := `<?xml version="1.0" encoding="UTF-8"?><office:document office:version="1.2" office:mimetype="application/vnd.oasis.opendocument.spreadsheet"`
	for _, space := range [][2]string{{"office", "office:1.0"}, {"table", "table:1.0"}, {"text", "text:1.0"}, {"style", "style:1.0"}, {"number", "datastyle:1.0"}, {"of", "of:1.2"}} {
		doc += fmt.Sprintf(` xmlns:%s="urn:oasis:names:tc:opendocument:xmlns:%s"`, space[0], space[1])
	}
	doc += `><office:automatic-styles>` + styles + `</office:automatic-styles><office:body><office:spreadsheet><table:table table:name="Guests">` + table
	path := filepath.Join(u.dir, "guests.fods")
	u.must(os.WriteFile(path, []byte(doc+`</table:table></office:spreadsheet></office:body></office:document>`), 0o600))
	return path
}

// calc returns a command line for LibreOffice, with a profile of the tests' own.
func calc(args ...string) []string {
	return append([]string{"soffice", "-env:UserInstallation=file://" + filepath.Join(os.TempDir(), "calc"), "--norestore", "--nologo"}, args...)
}

func (u *user) teachGuestForm() *site {
	s := u.serve(guestForm)
	u.teach(func() {
		u.Fill(host.TextField, "Name", "Ann Lee")
		u.Fill(host.TextField, "Postcode", "02134")
		u.Fill(host.TextField, "Email", "ann@example.org")
		date := u.Find(host.Date, "Arrives") // last, so that the reset of the form empties the field that has the keyboard
		u.ClickAt(host.Point{X: date.X + 16, Y: date.Center().Y})
		u.Type("03052030")
		u.Click(host.PushButton, "Save")
		u.See("Saved Ann Lee")
	})
	u.wantPosts(s, "arrives=2030-03-05&email=ann@example.org&name=Ann Lee&postcode=02134")
	return s
}

// setting returns a number from the environment.
func (u *user) setting(name string, otherwise int) int {
	n, err := strconv.Atoi(cmp.Or(os.Getenv(name), strconv.Itoa(otherwise)))
	u.must(err)
	return n
}

// letGo releases the keys that a process had down when it was killed, which X leaves down.
func (u *user) letGo() {
	conn, err := xgb.NewConn()
	u.must(err)
	defer conn.Close()
	down, err := xproto.QueryKeymap(conn).Reply()
	u.must(err)
	for code := range 8 * len(down.Keys) {
		if down.Keys[code/8]>>(code%8)&1 == 1 {
			u.t.Log("the key", code, "was left down")
			u.Do("keyup", strconv.Itoa(code))
		}
	}
}

// kill says when and how an attempt at a batch is ended.
type kill struct {
	after int           // saves that the site answers first
	delay time.Duration // from the last of those; it ends early at the next save, which gets no answer
	app   bool          // the app is killed, and not only its client
}

// killBatch starts a batch and kills it.
func (u *user) killBatch(s *site, args []string, k kill) {
	u.t.Helper()
	saves, killed, ended := make(chan struct{}, k.after+1), make(chan struct{}), make(chan struct{})
	defer close(killed)
	var count atomic.Int32
	s.answer(func(form url.Values) string {
		if u.status().Run == "" {
			return "" // a late save, from the attempt before
		}
		if saves <- struct{}{}; int(count.Add(1)) > k.after {
			<-killed
		}
		return "Saved " + form.Get("name")
	})
	var said strings.Builder
	cli, app := u.leap.Command(args...), u.status().PID
	cli.Stdout, cli.Stderr = &said, &said
	u.must(cli.Start())
	go func() { _ = cli.Wait(); close(ended) }()
	for n := range k.after + 1 {
		var due <-chan time.Time
		if n == k.after {
			due = time.After(k.delay)
		}
		select {
		case <-saves:
		case <-due:
		case <-ended:
			u.t.Fatalf("the batch ended by itself:\n%s", &said)
		}
	}
	if k.app {
		u.must(syscall.Kill(app, syscall.SIGKILL))
	} else {
		u.must(cli.Process.Kill())
	}
	<-ended
	u.until("the batch has ended", func() bool { now := u.status(); return now.Run == "" && now.Running != k.app })
	u.letGo()
	u.must(u.leap.StartBare())
}

// E2E_ROWS and E2E_SEED give a longer or another trial.
func TestBatchKilledAtRandomPoints(t *testing.T) {
	u := newUser(t)
	rows, random := max(u.setting("E2E_ROWS", 0), 9), rand.New(rand.NewPCG(uint64(u.setting("E2E_SEED", 1)), 0))
	convert := calc("--headless", "--convert-to", "xlsx", "--outdir", u.dir, u.guestSheet(rows))
	if out, err := exec.Command(convert[0], convert[1:]...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	s := u.teachGuestForm()
	args := append(runArgs(nil), "--each", filepath.Join(u.dir, "guests.xlsx"), "--resume")

	const aboutARow = 700 * time.Millisecond
	kills, inSaves := max(4, rows/5), 0
	for n := range kills { // which leave a row for the last attempt
		k := kill{after: 1 + random.IntN((rows-1)/kills-1), delay: time.Duration(random.Int64N(int64(aboutARow))), app: n%4 != 1}
		if n%4 < 2 {
			k.delay, inSaves = time.Hour, inSaves+1
		}
		t.Logf("%+v", k)
		u.killBatch(s, args, k)
	}

	s.answer(nil)
	var r api.RunResult
	code, err := u.leap.JSON(&r, args...)
	u.must(err)
	posts, uncertain, saved := s.posted(), 0, 0
	for i, row := range r.Rows {
		before := len(posts)
		posts = slices.DeleteFunc(posts, func(post string) bool { return post == guest(i+1) })
		times := before - len(posts)
		if saved += times; row.Status == api.Uncertain {
			uncertain++
		}
		if row.Row != i+1 || times > 1 || row.Status != api.Uncertain && (row.Status != "verified" || times != 1) {
			t.Errorf("row %d was saved %d times: %+v", i+1, times, row)
		}
	}
	t.Logf("after %d kills, %s; the site holds %d", kills, r.Output, saved)
	if len(r.Rows) != rows || len(posts) > 0 || uncertain < inSaves || uncertain > kills || code != 3 {
		t.Errorf("exit %d with %d rows, %d of them uncertain (%s); the site also received %q", code, len(r.Rows), uncertain, r.Error, posts)
	}
	if _, err := os.Stat(filepath.Join(u.dir, "guests.results.xlsx")); err != nil {
		t.Error(err)
	}
	u.neverStored("g7@example.org")
}

func TestBatchOfACopiedRangeFromThePalette(t *testing.T) {
	const rows = 3 // the last one's date shows that the day comes first
	u := newUser(t)
	s := u.teachGuestForm()
	u.start("libreoffice-calc", calc("--calc", u.guestSheet(rows))...)
	u.until("Calc has copied the range", func() bool {
		u.Key("Escape", "ctrl+Home", "ctrl+shift+End", "ctrl+c")
		clip, _ := u.Eyes.Clipboard(t.Context())
		return strings.Contains(clip.Text, fmt.Sprint("Guest ", rows))
	})
	u.hotkeysHeld()
	u.Key(paletteKey)
	u.typeIn("Leap Palette")
	u.Key("Return")
	once := u.typeIn("Run task")
	u.press("Run task", 220, -78) // Run for each row of a table
	u.until("the form asks for a table", func() bool { return u.window("Run task").H > once.H })
	u.picture("batch-form")
	u.Key("Return")
	u.window(popup)
	time.Sleep(armed)
	u.picture("batch-approval")
	u.Key(allowKey)
	u.until("some rows are saved", func() bool { s.mu.Lock(); defer s.mu.Unlock(); return len(s.posts) > 1 })
	u.picture("batch-running")
	u.line("✓ task: verified", enabled)
	u.picture("batch-done")
	var want []string
	for row := range rows {
		want = append(want, guest(row+1))
	}
	u.wantPosts(s, want...)
}
