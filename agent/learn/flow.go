package learn

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/agent/transform"
	"github.com/leap-app/leap/host/perceive"
)

// maxRelated is the most parameters among which one is looked for in the others.
const maxRelated = 30

// setRule makes a parameter one that is worked out from other values.
func setRule(p *skill.Param, from []string, learned transform.Learned) {
	p.From, p.Rule, p.Rivals, p.Pinned = from, learned.Rule.String(), nil, false
	for _, rival := range learned.Rivals {
		p.Rivals = append(p.Rivals, rival.String())
	}
}

// derive learns how the value of a field was made from what was pasted into it.
func (b *builder) derive(value skill.Template, pastes []perceive.Paste) {
	if !isHole(value) || len(pastes) == 0 {
		return
	}
	p := b.skill.Param(value.Names()[0])
	var from, in []string
	for _, paste := range pastes {
		if name, ok := b.variables[paste.Copy]; ok && !strings.Contains(paste.Text, perceive.Redacted) {
			from, in = append(from, name), append(in, paste.Text)
		}
	}
	if p == nil || p.Example == nil || from == nil {
		return
	}
	if learned, ok := transform.Learn([]transform.Example{{In: in, Out: *p.Example}}); ok {
		setRule(p, from, learned)
		p.Given = in
	}
}

// relate finds the typed values that are made of other typed values. One example
// can fit by chance, so here every word must be accounted for.
func (b *builder) relate() {
	params := b.skill.Parameters
	for i := range params[:min(len(params), maxRelated)] {
		p := &params[i]
		if !relatable(*p) || p.Type == skill.Choice {
			continue
		}
		var from, in []string
		for _, source := range params[:i] {
			if relatable(source) && shares(*p.Example, *source.Example) {
				from, in = append(from, source.Name), append(in, *source.Example)
			}
		}
		copied := len(in) == 1 && in[0] == *p.Example && !strings.Contains(*p.Example, "@") // two places may well be "Paris"
		if from == nil || len(from) > 3 || copied || !accountedFor(*p.Example, in) {
			continue
		}
		if learned, ok := transform.Learn([]transform.Example{{In: in, Out: *p.Example}}); ok && learned.Strong {
			setRule(p, from, learned)
		}
	}
}

func relatable(p skill.Param) bool {
	return p.Example != nil && len(*p.Example) > 1 && !p.Derived() && p.Type != skill.Boolean && p.Type != skill.ListOf && p.Type != skill.LongText
}

func tokens(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// shares reports whether two values have a word, or a run of digits, in common that is too long to be chance.
func shares(a, b string) bool {
	whole := func(text string) string { return strings.Join(tokens(text), "") }
	return len(whole(a)) > 5 && whole(a) == whole(b) || slices.ContainsFunc(tokens(a), func(w string) bool {
		return slices.Contains(tokens(b), w) && (len(w) > 3 || len(w) > 1 && !strings.ContainsFunc(w, unicode.IsDigit))
	})
}

// accountedFor reports whether each word of a value begins a word of its sources, or names a month.
func accountedFor(value string, sources []string) bool {
	known := tokens(strings.Join(sources, " "))
	digits := strings.Join(known, "")
	for month := time.January; month <= time.December; month++ {
		known = append(known, strings.ToLower(month.String()))
	}
	return !slices.ContainsFunc(tokens(value), func(w string) bool {
		return !strings.Contains(digits, strings.TrimLeft(w, "0")) && !slices.ContainsFunc(known, func(k string) bool { return strings.HasPrefix(k, w) })
	})
}

// relateAgain learns from two demonstrations how each value follows from the others.
// A rule that the second contradicts is dropped. earlier has the first's parameters, by their present names.
func relateAgain(s *skill.Skill, earlier map[string]skill.Param) {
	for i := range s.Parameters[:min(len(s.Parameters), maxRelated)] {
		p := &s.Parameters[i]
		was, from := earlier[p.Name], p.From
		if p.Example == nil || was.Example == nil {
			continue
		}
		first, second := transform.Example{In: was.Given, Out: *was.Example}, transform.Example{In: p.Given, Out: *p.Example}
		if p.Given != nil && len(p.Given) != len(was.Given) {
			continue
		}
		p.From, p.Rule, p.Rivals = nil, "", nil
		if p.Given == nil {
			if from, first.In = nil, nil; !relatable(*p) || p.Type == skill.Choice {
				continue
			}
			for _, source := range s.Parameters[:i] {
				if old := earlier[source.Name]; relatable(source) && old.Example != nil && *old.Example != *source.Example && shares(*p.Example, *source.Example) {
					from, first.In, second.In = append(from, source.Name), append(first.In, *old.Example), append(second.In, *source.Example)
				}
			}
		}
		if learned, ok := transform.Learn([]transform.Example{first, second}); ok && from != nil && (p.Given != nil || learned.Strong && first.Out != second.Out) {
			setRule(p, from, learned)
		} else {
			p.Given = nil
		}
	}
}
