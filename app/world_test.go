package app

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

// lateSave is a demonstration in which the confirmation shows while the person scrolls.
func lateSave(address string) []perceive.Entry {
	at, place := time.Now(), perceive.Place{App: host.App{ID: "org.chromium", Name: "Web Browser"}, Window: 1, URL: address}
	return []perceive.Entry{
		{At: at, Kind: perceive.Click, Place: place, Element: &host.Element{Role: host.PushButton, Context: host.Context{Label: "Lodge"}}},
		{At: at.Add(4 * time.Second), Kind: perceive.Scroll, Place: place, Effects: []perceive.Effect{{Kind: perceive.Appeared, Text: "Claim 7 saved"}}},
	}
}

func TestWorldIsShownByNameAndForgottenForGood(t *testing.T) {
	profile := api.Profile{Home: t.TempDir(), Name: "default"}
	a, err := Open(Options{Profile: profile, MockOnly: true})
	if err != nil {
		t.Fatal(err)
	}
	defer a.Close()
	if linked := a.linkCauses(lateSave("https://a.test/")); len(linked[0].Effects) != 1 {
		t.Errorf("the confirmation was not linked: %+v", linked)
	}
	for range 3 {
		a.study(lateSave("https://www.claims.test/new"))
	}
	a.study(lateSave("http://localhost:8080/"))
	for name, want := range map[string]int{"": 2, "web browser": 2, "chromium": 2, "claims.test": 1, "https://www.claims.test/x?y": 1, "localhost": 1, "LOCALHOST:8080": 1, "localhost:9": 0, " ": 0, "test": 0} {
		if got, err := a.World(name); len(got) != want || (want == 0) != api.HasCode(err, api.NotFound) {
			t.Errorf("%q means %d places (%v); want %d", name, len(got), err, want)
		}
	}
	if got, _ := a.World("claims.test"); got[0].Actions[0].Effects[0] != (api.WorldEffect{Kind: "text", Shape: "Claim # saved", Chance: 1}) || got[0].Actions[0].Usual != 4 {
		t.Errorf("got %+v", got)
	}

	a.desktop <- struct{}{}
	if err := a.ForgetWorld("claims.test"); err == nil {
		t.Error("a place was forgotten under a run, which would save it again")
	}
	a.freeDesktop()
	if err := a.ForgetWorld("claims.test"); err != nil {
		t.Fatal(err)
	}
	if _, err := a.World("claims.test"); err == nil || !strings.Contains(err.Error(), "Leap knows http://localhost:8080") {
		t.Errorf("after forgetting: %v", err)
	}
	files, _ := filepath.Glob(profile.Path("leap.db*"))
	for _, file := range files {
		if data, err := os.ReadFile(file); err != nil || bytes.Contains(data, []byte("Claim # saved")) {
			t.Errorf("%s still has it (%v)", file, err)
		}
	}
	if len(files) == 0 {
		t.Error("there is no database")
	}
}
