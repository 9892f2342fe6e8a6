package learn

import (
	"testing"

	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

func TestADetourIsDroppedThoughThePageIsSlowToSayWhereItIs(t *testing.T) {
	const home, help, form = "http://a.test/", "http://a.test/help", "http://a.test/new"
	at := func(url string) perceive.Place {
		return perceive.Place{App: host.App{ID: "chromium"}, Window: 1, URL: url}
	}
	web := func(role host.Role, label string) *host.Element {
		return &host.Element{Role: role, State: host.Web, Context: host.Context{Label: label}}
	}
	acts, _ := denoise([]perceive.Entry{
		{Kind: perceive.Click, Place: at(home), Element: web(host.Link, "Help"), Effects: []perceive.Effect{{Kind: perceive.Navigated, Text: help, Was: home}}},
		{Kind: perceive.Key, Key: "alt+left", Place: at(help), Element: web(host.Page, "Help"), Effects: []perceive.Effect{{Kind: perceive.Vanished}}},
		{Kind: perceive.Click, Place: at(""), Element: web(host.Link, "New"), Effects: []perceive.Effect{{Kind: perceive.Vanished}}},
		{Kind: perceive.Set, Place: at(form), Element: web(host.TextField, "Name"), Text: "Ann"},
	})
	if len(acts) != 2 || acts[0].Place.URL != home || acts[0].effect(perceive.Navigated).Text != form {
		t.Errorf("the acts are %+v", acts)
	}
}
