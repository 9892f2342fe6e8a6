package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/leap-app/leap/agent/memory"
	"github.com/leap-app/leap/agent/tools"
	"github.com/leap-app/leap/app/api"
)

// shownEpisodes is how many episodes a listing has.
const shownEpisodes = 5

func listItems(m memory.Memory, items []memory.Item, empty string) string {
	return bullets(items, empty, func(item memory.Item) string {
		tier := string(item.Tier)
		if m.Cold(item) {
			tier += ", cold"
		}
		if item.Conversation != "" {
			item.Text = tools.Brief(item.Text, 160)
		}
		return fmt.Sprintf("`#%d` (%s) %s", item.ID, tier, item.Text)
	})
}

// memoryID reads "#12" or "12".
func memoryID(text string) (int64, bool) {
	id, err := strconv.ParseInt(strings.TrimPrefix(text, "#"), 10, 64)
	return id, err == nil
}

func (t *turn) listMemory(_ context.Context, query string) (string, error) {
	m := t.memory()
	if query != "" {
		found, err := m.Search(query, t.chat.dir, 20, memory.Note, memory.Proposed, memory.Promoted, memory.Episode)
		return listItems(m, found, "Nothing that is remembered fits."), err
	}
	all, err := m.List(memory.Note, memory.Proposed, memory.Promoted, memory.Episode)
	episodes := 0
	all = slices.DeleteFunc(all, func(item memory.Item) bool {
		if item.Tier == memory.Episode && item.Dir == t.chat.dir {
			episodes++
		}
		return item.Tier == memory.Episode && (item.Dir != t.chat.dir || episodes > shownEpisodes)
	})
	return listItems(m, all, "Nothing is remembered. `/remember TEXT` keeps a note."), err
}

func (t *turn) remember(_ context.Context, text string) (string, error) {
	keep := t.memory().Remember
	if id, ok := memoryID(text); ok {
		keep = func(string) (memory.Item, error) { return t.memory().Confirm(id) }
	}
	item, err := keep(text)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Remembered as `#%d`: %s", item.ID, item.Text), nil
}

// forget erases by words only if just one memory holds them all.
func (t *turn) forget(_ context.Context, which string) (string, error) {
	m := t.memory()
	id, byID := memoryID(which)
	all, err := m.List(memory.Note, memory.Proposed, memory.Promoted, memory.Episode)
	if err != nil || which == "" {
		return "", cmp.Or(err, failure(api.Usage, "say which: /forget #ID, or some of its words"))
	}
	found := slices.DeleteFunc(all, func(item memory.Item) bool {
		lacks := func(word string) bool { return !strings.Contains(strings.ToLower(item.Text), word) }
		return byID && item.ID != id || !byID && slices.ContainsFunc(strings.Fields(strings.ToLower(which)), lacks)
	})
	switch {
	case len(found) == 0:
		return "", failure(api.NotFound, "no memory fits that; /memory lists them")
	case len(found) > 1:
		return listItems(m, found[:min(len(found), 20)], ""), failure(api.Usage, "%d memories fit that, so none was erased; say /forget #ID", len(found))
	}
	if err := m.Forget(found...); err != nil {
		return "", err
	}
	return "Forgotten: " + tools.Brief(found[0].Text, 160), nil
}

func (t *turn) forgetCold(context.Context, string) (string, error) {
	m := t.memory()
	all, err := m.List(memory.Note, memory.Promoted)
	cold := slices.DeleteFunc(all, func(item memory.Item) bool { return !m.Cold(item) })
	if err := cmp.Or(err, m.Forget(cold...)); err != nil {
		return "", err
	}
	return bullets(cold, "No memory is cold.", func(item memory.Item) string { return "Forgotten: " + item.Text }), nil
}

func (t *turn) orient(context.Context, string) (string, error) {
	state, m := t.chat.State(), t.memory()
	text := cmp.Or(state.Orient(), "Nothing has been asked yet.\n\n")
	found, err := m.Search(state.Goal, t.chat.dir, shownEpisodes, memory.Note, memory.Promoted, memory.Episode)
	if found = slices.DeleteFunc(found, func(item memory.Item) bool { return item.Conversation == t.chat.id }); len(found) > 0 {
		text += "**Remembered**\n\n" + listItems(m, found, "") + "\n"
	}
	if guides := memory.Guides(t.chat.dir); guides != nil {
		text += "**Guides**\n\n" + bullets(guides, "", func(g memory.Guide) string { return "`" + g.Path + "`" })
	}
	return text, err
}
