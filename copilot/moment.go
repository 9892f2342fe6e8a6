// Package copilot decides, from what Record has seen, what a person may want done
// next and whether to say so. It acts on nothing: a Hint is carried out by the app.
package copilot

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

// Moment is an entry of Record's timeline.
type Moment struct {
	perceive.Entry
	Segment string // the stretch of watching in which Seq counts
	Action  string // see Action
}

// Site names where an entry happened: its app, and its web origin if it has one.
func Site(p perceive.Place) string { return strings.TrimSpace(p.App.ID + " " + host.Origin(p.URL)) }

// Action returns what an entry did, without its data, as a token that is the same
// each time that is done. It is "" for looking around and for moving the focus.
func Action(e perceive.Entry) string {
	token := func(parts ...string) string {
		return strings.Join(append([]string{string(e.Kind), Site(e.Place)}, parts...), "|")
	}
	el := cmp.Or(e.Element, &host.Element{})
	if (Moment{Entry: e}).inBrowser() { // every task in a browser begins so
		return ""
	}
	switch e.Kind {
	case perceive.Switch, perceive.Type:
		return token()
	case perceive.Ran, perceive.Command:
		return token(el.Label)
	case perceive.Set:
		if el.Role == host.Radio || e.Around.Boxes != nil { // its label is the value
			return token(string(el.Role), plainly(el.Group))
		}
		return token(string(el.Role), cmp.Or(plainly(el.Label), el.Field))
	case perceive.Key:
		if _, name := e.Key.Split(); e.Key.Moves() || e.Key == host.SelectAll || e.Key == host.Escape || el.Role.IsText() && (name == "delete" || e.Key == host.Paste) {
			return ""
		}
		if e.Key == host.Return && el.Role.IsControl() { // what it sends depends on where it is pressed
			return token(string(e.Key), cmp.Or(plainly(el.Label), el.Field))
		}
		return token(string(e.Key))
	case perceive.Drag:
		if e.To != nil && len(e.Effects) > 0 {
			return token(plainly(e.To.Label))
		}
	case perceive.Click:
		switch {
		case el.Role.HoldsValue() || !el.Role.IsControl() && (!el.Is(host.Pressable) || len(e.Effects) == 0):
		case el.Role == host.Option, e.Around.Row != nil && e.Twins == 0 && len(e.Around.Row.Cells) > 1, !el.Role.IsControl() && strings.Count(el.Label, " ") > 3:
			return token(string(el.Role), "") // its label is a record's
		default:
			return token(string(el.Role), cmp.Or(plainly(el.Label), el.Kind()))
		}
	}
	return ""
}

// plainly returns a label without the numbers that come and go in it, as in "Inbox (3)".
func plainly(label string) string {
	const longest = 60
	words := strings.FieldsFunc(label, unicode.IsSpace)
	for i, w := range words {
		if len(words) > 1 && strings.HasPrefix(w, "(") && strings.ContainsFunc(w, unicode.IsDigit) || strings.Count(strings.Map(digitsOnly, w), "0") > 2 {
			words[i] = "#"
		}
	}
	runes := []rune(strings.Join(words, " "))
	return string(runes[:min(len(runes), longest)])
}

func digitsOnly(r rune) rune {
	if unicode.IsDigit(r) {
		return '0'
	}
	return -1
}

// inBrowser reports whether a moment was on a browser's tabs or address bar, or turned to them.
func (m Moment) inBrowser() bool {
	_, name := m.Key.Split()
	goesToIt := slices.Contains([]host.Key{"mod+l", "alt+d", "f6", "mod+t", "mod+tab", "mod+shift+tab", "mod+pagedown", "mod+pageup"}, m.Key) ||
		len(name) == 1 && m.Key >= "mod+1" && m.Key <= "mod+9"
	return m.Place.URL != "" && !m.Place.Dialog && (goesToIt || m.Element != nil && !m.Element.Is(host.Web) && m.Element.Role != host.PushButton)
}

func (m Moment) onlyCopies() bool {
	return m.Kind == perceive.Key && (m.Key == host.Copy || m.Key == "mod+insert") || m.Copied != nil && m.Element != nil && m.Element.Role == host.MenuItem
}

// Timeline returns moments as the timeline of one demonstration. What was pasted from
// a copy that is not among them becomes the pasted text, or is withheld if that is not known.
func Timeline(moments []Moment) []perceive.Entry {
	type origin struct {
		segment string
		seq     int
	}
	marks := map[origin]string{}
	for _, m := range moments {
		for _, p := range m.Pastes {
			marks[origin{m.Segment, p.Copy}] = p.Text
		}
	}
	for i, m := range moments {
		if m.Copied != nil {
			marks[origin{m.Segment, m.Seq}] = perceive.Pasted(i)
		}
	}
	pasted := regexp.MustCompile(perceive.PastedPattern)
	entries := make([]perceive.Entry, len(moments))
	for i, m := range moments {
		data, _ := json.Marshal(m.Entry) // it is plain data, and marks may stand in any of its texts
		data = pasted.ReplaceAllFunc(data, func(mark []byte) []byte {
			seq, _ := strconv.Atoi(string(pasted.FindSubmatch(mark)[1]))
			text, _ := json.Marshal(cmp.Or(marks[origin{m.Segment, seq}], perceive.Redacted))
			return text[1 : len(text)-1]
		})
		e := &entries[i]
		_ = json.Unmarshal(data, e)
		e.Seq, e.Reworked = i, nil
		for _, p := range m.Reworked {
			if at := slices.IndexFunc(moments, func(c Moment) bool { return c.Segment == m.Segment && c.Seq == p.Copy && c.Copied != nil }); at >= 0 {
				e.Reworked = append(e.Reworked, perceive.Paste{Copy: at, Text: p.Text})
			}
		}
	}
	return entries
}
