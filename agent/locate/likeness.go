package locate

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/leap-app/leap/host"
)

// A trait is one respect in which two elements are compared.
type trait int

const (
	byLabel trait = iota
	byID
	byField
	byAddress
	byClass
	byNear
	byAncestors
	byRole // from here on, agreement is worth the same however many share it
	bySize // from here on, traits are of size and place
	byColumn
	byHeight
	traits // how many there are
)

// unknown is the likeness in a trait that either element lacks. It counts neither for nor against.
const unknown = -1

// likeness says for each trait how alike two elements are, from 0 to 1.
type likeness [traits]float64

// partly scales the likeness of texts that share words without being the same.
const partly = 0.8

// sought is the element that was seen, made ready to be compared with many.
type sought struct {
	host.Element
	meaning                                           meaning
	label, id, field, address, class, near, ancestors bag
	other                                             bag // scratch
}

func seek(e host.Element) *sought {
	s := &sought{Element: e, meaning: read(labelOf(&e))}
	s.label.fill(labelOf(&e))
	s.id.fill(e.ID)
	s.field.fill(e.Field)
	s.address.fill(route(e.Address))
	s.class.fill(e.Class)
	s.near.fill(e.Near...)
	s.ancestors.fill(e.Ancestors...)
	return s
}

func labelOf(e *host.Element) string { return cmp.Or(e.Label, e.Name, e.Hint) }

func (s *sought) compare(e *host.Element) likeness {
	l := likeness{
		byLabel:     s.compareLabel(labelOf(e)),
		byID:        s.compareName(s.ID, e.ID, &s.id),
		byField:     s.compareName(s.Field, e.Field, &s.field),
		byAddress:   s.compareAddress(e.Address),
		byRole:      compareRoles(&s.Element, e),
		byClass:     s.compareWords(&s.class, e.Class),
		byNear:      s.compareWords(&s.near, e.Near...),
		byAncestors: s.compareWords(&s.ancestors, e.Ancestors...),
		bySize:      unknown,
		byColumn:    unknown,
		byHeight:    unknown,
	}
	if l[byLabel] < 0.5 && sameAddress(&s.Element, e) { // where it leads shows that it was only renamed
		l[byLabel] = unknown
	}
	if a, b := s.Bounds, e.Bounds; !a.Empty() && !b.Empty() {
		// How many points of movement halve the likeness. Pages grow and scroll downwards.
		const across, down = 100, 500
		ratio := func(x, y int) float64 { return float64(min(x, y)) / float64(max(x, y)) }
		l[bySize] = ratio(a.W, b.W) * ratio(a.H, b.H)
		l[byColumn], l[byHeight] = across/(across+math.Abs(float64(a.X-b.X))), down/(down+math.Abs(float64(a.Y-b.Y)))
	}
	return l
}

func (s *sought) compareWords(b *bag, texts ...string) float64 {
	if b.n == 0 {
		return unknown
	}
	return b.share(s.other.fill(texts...))
}

func (s *sought) compareLabel(label string) float64 {
	const longestSynonym = 6 // words; longer labels that mean the same share most of theirs
	if labelOf(&s.Element) == "" || label == "" {
		return unknown
	}
	shared := max(0, s.label.share(s.other.fill(label)))
	if max(s.label.n, s.other.n) > longestSynonym && shared < 0.5 {
		return partly * shared
	}
	now := read(label)
	if s.meaning.means(now) {
		return 1
	}
	return partly * max(shared, s.meaning.kinship(now))
}

// compareName compares ids or form names. Those that a machine made may be others next time, and then say nothing.
func (s *sought) compareName(was, now string, words *bag) float64 {
	switch {
	case was == "" || now == "":
		return unknown
	case same(was, now):
		return 1
	}
	shared := max(0, s.compareWords(words, now))
	if shared == 0 && !differ(was, now) {
		return unknown
	}
	return partly * shared
}

func (s *sought) compareAddress(address string) float64 {
	switch {
	case s.Address == "" || address == "":
		return unknown
	case bare(s.Address) == bare(address):
		return 1
	}
	return partly * max(0, s.address.share(s.other.fill(route(address))))
}

func bare(address string) string {
	return strings.TrimPrefix(strings.TrimSuffix(address, host.Shortened), "www.")
}

// route returns the part of an address that tells pages apart: the path, and any subdomain but www.
func route(address string) (subdomain, path string) {
	site, path, _ := strings.Cut(bare(address), "/")
	if strings.Count(site, ".") < 2 {
		site = ""
	}
	site, _, _ = strings.Cut(site, ".")
	return site, path
}

// compareRoles lets a page redo a button as a link, or a text field as a text area.
func compareRoles(a, b *host.Element) float64 {
	either := func(roles ...host.Role) bool {
		is := func(e *host.Element) bool {
			return slices.Contains(roles, e.Role) || !e.Role.IsControl() && e.Is(host.Pressable) && roles[0] == host.PushButton
		}
		return is(a) && is(b)
	}
	switch {
	case a.Role == b.Role:
		return 1
	case either(host.PushButton, host.Link, host.MenuItem, host.PageTab), either(host.TextField, host.TextArea), either(host.Text, host.Heading):
		return 0.5
	}
	return 0
}
