// Package memory is what the agent keeps beyond a conversation, whose own
// messages, plan and ledger are its working memory.
//
// An episode is what was asked and answered in one turn. It fades unless it is
// recalled, and is promoted if that happens often. A note is long-term and the
// person's own: they gave it, or confirmed the agent's proposal. None holds a secret.
package memory

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/leap-app/leap/agent/safety/secret"
	"github.com/leap-app/leap/agent/tools"
)

// Tier says how an Item came to be, and how long it lasts.
type Tier string

// The tiers.
const (
	Proposed Tier = "proposed" // never recalled
	Episode  Tier = "episode"
	Promoted Tier = "promoted" // a long-term episode
	Note     Tier = "note"
)

const (
	day = 24 * time.Hour
	// What is not used for this long is dropped, if it is a proposal or an episode, or else is cold.
	proposalLife = 7 * day
	episodeLife  = 14 * day
	coldAfter    = 90 * day
	halfLife     = 30 * day
	promoteAfter = 3 // uses

	maxEpisodes = 1000
	maxNotes    = 2000
	// MaxText is how many characters a note may have.
	MaxText  = 1000
	maxTerms = 64 // of a query
)

// Item is one thing that is remembered.
type Item struct {
	ID   int64
	Tier Tier
	Text string
	// Dir is the folder of an episode, and Conversation its source. A note holds everywhere.
	Dir, Conversation string
	Used              time.Time
	Uses              int
	// Match is how well it fits a search; more is better.
	Match float64
}

// Store keeps items, with an index of their terms.
type Store interface {
	// AddMemory returns the id of the new item.
	AddMemory(item Item, terms string) (int64, error)
	// UpdateMemories stores the tier and the use of items.
	UpdateMemories([]Item) error
	DeleteMemories(ids []int64) error
	// Memories lists the items of a tier, the last used first.
	Memories(Tier) ([]Item, error)
	// SearchMemories returns the best items of some tiers that have any of the terms, and belong to no folder or to dir.
	SearchMemories(terms []string, tiers []Tier, dir string, limit int) ([]Item, error)
}

// Memory is a profile's memory.
type Memory struct {
	Store Store
	// Redact removes the secrets that are known by value.
	Redact func(string) string
	Now    func() time.Time
}

// ErrSecret means that a text was not remembered because of what it holds.
var ErrSecret = errors.New("that looks like a secret, and secrets are never remembered; keep it with `leap config secret set`")

func (m Memory) holdsSecret(text string) bool {
	return secret.Looks(text) || strings.Contains(m.Redact(text), secret.Mark)
}

func (m Memory) check(text string) error {
	switch {
	case text == "":
		return errors.New("say what to remember")
	case utf8.RuneCountInString(text) > MaxText:
		return fmt.Errorf("a memory has at most %d characters; put longer guidance in AGENTS.md", MaxText)
	case m.holdsSecret(text):
		return ErrSecret
	}
	return nil
}

// Remember keeps a note.
func (m Memory) Remember(text string) (Item, error) { return m.keep(Note, text) }

// Propose keeps a text until it is confirmed or has been ignored. If it is a note already, that is returned.
func (m Memory) Propose(text string) (Item, error) { return m.keep(Proposed, text) }

func (m Memory) keep(tier Tier, text string) (Item, error) {
	item := Item{Tier: tier, Text: strings.Join(strings.Fields(text), " "), Used: m.Now()}
	if err := m.check(item.Text); err != nil {
		return item, err
	}
	have, err := m.List(Note, Proposed)
	switch i := slices.IndexFunc(have, func(o Item) bool { return strings.EqualFold(o.Text, item.Text) }); {
	case err != nil:
	case i >= 0 && tier == Note:
		return m.Confirm(have[i].ID)
	case i >= 0:
		item = have[i]
	case len(have) >= maxNotes:
		err = fmt.Errorf("there are %d notes already; make room with /forget-cold or /forget", maxNotes)
	default:
		item.ID, err = m.Store.AddMemory(item, strings.Join(terms(item.Text), " "))
	}
	return item, err
}

// Confirm makes a note of a proposal, or of any other item.
func (m Memory) Confirm(id int64) (Item, error) {
	item, err := m.Get(id)
	if err != nil {
		return item, err
	}
	item.Tier, item.Used, item.Dir, item.Conversation = Note, m.Now(), "", ""
	return item, m.Store.UpdateMemories([]Item{item})
}

// Get returns the item with an id.
func (m Memory) Get(id int64) (Item, error) {
	all, err := m.List(Proposed, Note, Promoted, Episode)
	if i := slices.IndexFunc(all, func(o Item) bool { return o.ID == id }); i >= 0 {
		return all[i], nil
	}
	return Item{}, cmp.Or(err, fmt.Errorf("there is no memory #%d; /memory lists them", id))
}

// List returns the items of some tiers that have not faded, tier by tier.
func (m Memory) List(tiers ...Tier) (all []Item, err error) {
	for _, tier := range tiers {
		items, err := m.Store.Memories(tier)
		if err != nil {
			return nil, err
		}
		all = append(all, slices.DeleteFunc(items, m.faded)...)
	}
	return all, nil
}

func (m Memory) faded(item Item) bool {
	age := m.Now().Sub(item.Used)
	return item.Tier == Proposed && age > proposalLife || item.Tier == Episode && age > episodeLife
}

// Cold reports whether a long-term item has gone unused for long.
func (m Memory) Cold(item Item) bool { return m.Now().Sub(item.Used) > coldAfter }

// Forget erases items.
func (m Memory) Forget(items ...Item) error {
	var ids []int64
	for _, item := range items {
		ids = append(ids, item.ID)
	}
	return m.Store.DeleteMemories(ids)
}

// Record keeps a turn as an episode, unless it holds a secret, and erases what has faded.
func (m Memory) Record(dir, conversation, asked, answered string) error {
	var faded []Item
	for _, tier := range []Tier{Episode, Proposed} {
		items, err := m.Store.Memories(tier)
		if err != nil {
			return err
		}
		for i, item := range items {
			if m.faded(item) || tier == Episode && i >= maxEpisodes-1 {
				faded = append(faded, item)
			}
		}
	}
	if len(faded) < maxEpisodes/20 && !slices.ContainsFunc(faded, m.faded) { // the excess goes in batches
		faded = nil
	}
	text := fmt.Sprintf("%s. Asked: %s Answered: %s", m.Now().Format(time.DateOnly), tools.Brief(asked, 300), tools.Brief(answered, 600))
	if err := m.Forget(faded...); err != nil || m.holdsSecret(text) {
		return err
	}
	_, err := m.Store.AddMemory(Item{Tier: Episode, Text: text, Dir: dir, Conversation: conversation, Used: m.Now()}, strings.Join(terms(asked+" "+answered[:min(len(answered), 600)]), " "))
	return err
}

// Search returns the items of some tiers that fit a query, the best and the freshest first. It does not count as a use.
func (m Memory) Search(query, dir string, limit int, tiers ...Tier) ([]Item, error) {
	words := terms(query)
	if len(words) == 0 {
		return nil, nil
	}
	found, err := m.Store.SearchMemories(words[:min(len(words), maxTerms)], tiers, dir, 5*limit)
	found = slices.DeleteFunc(found, m.faded)
	score := func(item Item) float64 {
		return item.Match * (1 + math.Log1p(float64(item.Uses))) * (1 + math.Exp2(-float64(m.Now().Sub(item.Used))/float64(halfLife)))
	}
	slices.SortStableFunc(found, func(a, b Item) int { return cmp.Compare(score(b), score(a)) })
	return found[:min(len(found), limit)], err
}

// Recall is Search for the agent: what it finds is used, which keeps it and may promote it.
func (m Memory) Recall(query, dir string, limit int, tiers ...Tier) ([]Item, error) {
	found, err := m.Search(query, dir, limit, tiers...)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	for i := range found {
		item := &found[i]
		if item.Used, item.Uses = m.Now(), item.Uses+1; item.Tier == Episode && item.Uses >= promoteAfter {
			item.Tier = Promoted
		}
	}
	return found, m.Store.UpdateMemories(found)
}

// Notes returns the notes to show a model with a request, oldest first: those that fit it, and then the last used,
// since a preference seldom shares a word with the request that it bears on.
func (m Memory) Notes(request string) ([]Item, error) {
	const fitting, most = 10, 30
	notes, err := m.Recall(request, "", fitting, Note)
	if err != nil {
		return nil, err
	}
	others, err := m.List(Note)
	for _, other := range others {
		if len(notes) < most && !slices.ContainsFunc(notes, func(n Item) bool { return n.ID == other.ID }) {
			notes = append(notes, other)
		}
	}
	slices.SortFunc(notes, func(a, b Item) int { return cmp.Compare(a.ID, b.ID) }) // a steady order keeps a provider's cache warm
	return notes, err
}

// terms returns the words by which a text is found. Scripts that have no spaces give each pair of characters.
func terms(text string) (all []string) {
	const common = " a an and are as at be but by can did do does for from had has have how i if in is it me my no not of on or our so that the this to was we what when where which who will with you your "
	unspaced := func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }) {
		for runes := []rune(word); len(runes) > 0; {
			n := slices.IndexFunc(runes, func(r rune) bool { return unspaced(r) != unspaced(runes[0]) })
			if n < 0 {
				n = len(runes)
			}
			if unspaced(runes[0]) && n > 1 {
				for i := range n - 1 {
					all = append(all, string(runes[i:i+2]))
				}
			} else if part := string(runes[:n]); !strings.Contains(common, " "+part+" ") {
				all = append(all, part)
			}
			runes = runes[n:]
		}
	}
	return all
}
