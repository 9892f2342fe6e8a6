package vault

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const pin, other = "secret://profile/bank/pin", "secret://profile/other"

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

// format1 returns a copy of a vault that format 1 wrote. Its key guards nothing but a made-up value.
func format1(t *testing.T) *Vault {
	v := &Vault{Dir: t.TempDir()}
	check(os.CopyFS(v.Dir, os.DirFS("testdata/format-1")))
	return v
}

func TestFormat1KeepsOpening(t *testing.T) {
	if got, err := format1(t).Get(pin); got != "made up: 李" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestRoundTrip(t *testing.T) {
	v := &Vault{Dir: filepath.Join(t.TempDir(), "secrets")}
	for _, value := range []string{"", " a\n\x00\xff", strings.Repeat("x", MaxValue), "hunter2"} {
		check(v.Set(pin, value, false))
		if got, err := (&Vault{Dir: v.Dir}).Get(pin); err != nil || got != value {
			t.Errorf("%.20q comes back as %.20q, %v", value, got, err)
		}
	}
	for _, e := range must(os.ReadDir(v.Dir)) {
		if mode := must(e.Info()).Mode(); mode != 0o600 || bytes.Contains(must(os.ReadFile(filepath.Join(v.Dir, e.Name()))), []byte("hunter2")) {
			t.Errorf("%s has the mode %v, or holds the secret", e.Name(), mode)
		}
	}
	wantError(t, v.Set(pin, strings.Repeat("x", MaxValue+1), false), "at most 16 KiB")
	check(v.Delete(pin))
	if _, err := v.Get(pin); !errors.Is(err, ErrNotFound) || len(must(v.Refs())) > 0 {
		t.Errorf("once deleted: %v", err)
	}
}

func TestALostKeyIsReportedAndItsRemedyWorks(t *testing.T) {
	for name, lose := range map[string]func(string) error{"missing": os.Remove, "cut short": func(key string) error { return os.Truncate(key, 5) }} {
		t.Run(name, func(t *testing.T) {
			v := format1(t)
			check(lose(filepath.Join(v.Dir, "vault.key")))
			_, err := v.Get(pin)
			wantError(t, err, "restore it, or delete the secrets and set them again")
			wantError(t, v.Set(other, "x", false), "missing or damaged")
			if err := errors.Join(v.Delete(pin), v.Set(pin, "new", false)); err != nil || must(v.Get(pin)) != "new" {
				t.Errorf("deleting and setting again: %v", err)
			}
		})
	}
}

func TestWhatCannotBeReadIsLeftAlone(t *testing.T) {
	for text, want := range map[string]string{
		`{"format": 2, "secrets": {}}`: "update Leap", `{"secrets": ["another shape"], "format": 2}`: "update Leap", `{"format": 1, "sec`: "is damaged",
	} {
		v := format1(t)
		check(os.WriteFile(v.path(), []byte(text), 0o600))
		_, err := v.Get(pin)
		for _, err := range []error{err, v.Set(pin, "x", false), v.Delete(pin)} {
			wantError(t, err, want)
		}
		if got := string(must(os.ReadFile(v.path()))); got != text {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestASecretOpensOnlyUnderItsOwnName(t *testing.T) {
	v := format1(t)
	check(os.WriteFile(v.path(), bytes.ReplaceAll(must(os.ReadFile(v.path())), []byte(pin), []byte(other)), 0o600))
	_, err := v.Get(other)
	wantError(t, err, "is damaged")
}

type fakeKeyring map[string]string

func (k fakeKeyring) Available() bool                { return k != nil }
func (k fakeKeyring) Set(ref, value string) error    { k[ref] = value; return nil }
func (k fakeKeyring) Get(ref string) (string, error) { return k[ref], nil }
func (k fakeKeyring) Delete(ref string) error        { delete(k, ref); return nil }

func TestKeyring(t *testing.T) {
	ring := fakeKeyring{}
	v := &Vault{Dir: t.TempDir(), Keyring: ring}
	check(errors.Join(v.Set(pin, "1", false), v.Set(other, "2", false)))
	if ring[pin] != "1" || must(v.Get(other)) != "2" {
		t.Errorf("the keyring holds %v", ring)
	}
	_, err := (&Vault{Dir: v.Dir, Keyring: fakeKeyring(nil)}).Get(pin)
	wantError(t, err, "not running")
	if check(errors.Join(v.Set(pin, "3", true), v.Delete(other))); len(ring) > 0 || must(v.Get(pin)) != "3" {
		t.Errorf("after a move to the file and a deletion, the keyring holds %v", ring)
	}
}

func TestRef(t *testing.T) {
	for name, want := range map[string]string{"bank/pin": pin, "profile/bank/pin": pin, pin: pin, "": "", "../pin": "", "my pin": "", Scheme: ""} {
		if got, err := Ref(name); got != want || (err == nil) != (want != "") {
			t.Errorf("Ref(%q) = %q, %v", name, got, err)
		}
	}
}
