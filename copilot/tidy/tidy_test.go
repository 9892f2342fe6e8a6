package tidy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// watched makes a folder of old files, and returns it with a look at it.
func watched(t testing.TB, own *Mover, files ...string) (dir string, look func() *Offer) {
	dir = t.TempDir()
	for _, f := range files {
		check(t, os.WriteFile(filepath.Join(dir, f), nil, 0o600))
		check(t, os.Chtimes(filepath.Join(dir, f), time.Time{}, time.Now().Add(-time.Hour)))
	}
	var w Watcher
	look = func() *Offer { return w.Look([]string{dir, dir + "/missing"}, []Place{{dir, 1}}, own) }
	look()
	return dir, look
}

func move(t testing.TB, dir, file, to string) {
	check(t, os.MkdirAll(filepath.Join(dir, to), 0o700))
	check(t, os.Rename(filepath.Join(dir, file), filepath.Join(dir, to, file)))
}

func TestWhatIsLikeAMovedFile(t *testing.T) {
	for _, c := range []struct{ moved, to, like, unlike string }{
		{"acme invoice 7.pdf", "Invoices", "Invoice_Globex.PDF|myInvoice2.pdf", "acme contract.pdf|invoice 8.xlsx"},
		{"acme invoice 7.pdf", "Acme", "acme contract.pdf|acme invoice 8.pdf", "globex invoice 1.pdf"},
		{"acme invoice 7.pdf", "Acme Invoices", "acme invoice 8.pdf|acme invoice 9.pdf", "acme contract.pdf|globex invoice 1.pdf"},
		{"Statement March 2031.pdf", "Bank", "Statement April 2031 (1).pdf|statement-05.pdf", "Statement of work.pdf"},
		{"IMG_0001.jpg", "Trip", "IMG_0002.JPEG|IMG_0417.jpg", "IMG_0003.mov|logo.jpg"},
		{"2031-04-09.csv", "Logs", "2031-04-10.csv|2031-05-01.csv", "7.csv|prices.csv"},
		{"receipt-cafe.pdf", "Tax", "receipt-hotel.pdf|receipt-taxi.pdf", "cafe menu.pdf"},
		{"发票1.pdf", "x", "发票2.pdf|发票3.pdf", "合同1.pdf"},
		{"my notes.txt", "Old", "", "my taxes.txt|my keys.txt"},
		{"a-1.txt", "Old", "", "a-2.txt|b-1.txt"},        // one other is not worth a hint
		{"a-1.txt", "Old/Deeper", "", "a-2.txt|a-3.txt"}, // not a place to move to
		{"a-1.txt", ".Trash", "", "a-2.txt|a-3.txt"},
		{"a-1.part", "Old", "", "a-2.part|a-3.part|.a-4.txt"},
	} {
		dir, look := watched(t, &Mover{}, strings.FieldsFunc(c.moved+"|"+c.like+"|"+c.unlike, func(r rune) bool { return r == '|' })...)
		move(t, dir, c.moved, c.to)
		var got []string
		if o := look(); o != nil {
			for _, f := range o.Files {
				got = append(got, f.Name())
			}
		}
		if strings.Join(got, "|") != c.like || look() != nil {
			t.Errorf("%s to %s: got %q, want %q once", c.moved, c.to, got, c.like)
		}
	}
}

func TestOnlyAMoveCounts(t *testing.T) {
	dir, look := watched(t, &Mover{}, "a1.txt", "a2.txt", "a3.txt", "a4.txt", "a5.txt")
	check(t, os.Mkdir(dir+"/Old", 0o700))
	check(t, os.WriteFile(dir+"/Old/a1.txt", nil, 0o600))
	check(t, os.Remove(dir+"/a1.txt"))
	check(t, os.Rename(dir+"/a2.txt", dir+"/b.txt"))
	if o := look(); o != nil {
		t.Errorf("deleting and renaming gave %+v", o)
	}
}

func TestMovingReplacesNothingAndIsNoNews(t *testing.T) {
	var own Mover
	dir, look := watched(t, &own, "a1.txt", "a2.txt", "a3.txt", "a4.txt", "a5.txt")
	move(t, dir, "a1.txt", "Old")
	o := look()
	check(t, os.WriteFile(dir+"/Old/a2.txt", []byte("mine"), 0o600))
	if err := own.Move(o, o.Files[0]); err != errTaken || o.Outdated() {
		t.Errorf("moving onto a file: %v", err)
	}
	check(t, own.Move(o, o.Files[1]))
	if again := look(); again != nil || !o.Outdated() {
		t.Errorf("its own move gave %+v", again)
	}
	check(t, os.Rename(dir+"/Old", dir+"/Older"))
	if err := o.Check(o.Files[2]); err != errNoPlace {
		t.Errorf("with the folder gone: %v", err)
	}
}

func BenchmarkLookAtAnUnchangedFolder(b *testing.B) {
	dir, look := watched(b, &Mover{}, "a1.txt")
	check(b, os.Chtimes(dir, time.Time{}, time.Now().Add(-time.Hour)))
	for b.Loop() {
		look()
	}
}
