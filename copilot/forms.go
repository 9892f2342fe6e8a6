package copilot

import (
	"slices"
	"strings"

	"github.com/leap-app/leap/copilot/mine"
	"github.com/leap-app/leap/host/perceive"
)

// parts returns an action's kind and its site.
func parts(action string) (kind perceive.Kind, site string) {
	first, rest, _ := strings.Cut(action, "|")
	site, _, _ = strings.Cut(rest, "|")
	return perceive.Kind(first), site
}

// sending is a form that was filled in and sent.
type sending struct {
	mine.Span
	fields []string
}

// withForms adds to what the miner has found the forms that were sent three times, or twice running.
// A short one, above all with a field that comes and goes, cannot be told from chance by its tokens alone.
func withForms(events []mine.Event, found []mine.Routine) []mine.Routine {
	var presses []string
	sent, open := map[string][]sending{}, map[string]sending{} // by press, and by site
	for i, e := range events {
		switch kind, site := parts(e.Action); {
		case kind == perceive.Set:
			s := open[site]
			if s.fields == nil || e.At.Sub(events[s.Last].At) > taskLife {
				s = sending{Span: mine.Span{First: i}}
			}
			if s.Last = i; !slices.Contains(s.fields, e.Action) {
				s.fields = append(s.fields, e.Action)
			}
			open[site] = s
		case kind == perceive.Click || strings.Contains(e.Action, "return"):
			if s := open[site]; s.fields != nil {
				if s.Last = i; sent[e.Action] == nil {
					presses = append(presses, e.Action)
				}
				sent[e.Action] = append(sent[e.Action], s)
			}
			delete(open, site)
		}
	}
	for _, press := range presses {
		r := formRoutine(press, sent[press])
		running := len(r.Spans) == 2 && r.Spans[1].First-r.Spans[0].Last <= 2
		if (len(r.Spans) > 2 || running) && !slices.ContainsFunc(found, func(known mine.Routine) bool {
			return slices.Contains(known.Actions, press) && slices.Contains(known.Actions, r.Actions[0])
		}) {
			found = append(found, r)
		}
	}
	return found
}

// formRoutine takes the fields that most of one button's sendings have, and the sendings that have most of those.
func formRoutine(press string, sendings []sending) (r mine.Routine) {
	times := map[string]int{}
	for _, s := range sendings {
		for _, field := range s.fields {
			if times[field]++; times[field] == len(sendings)/2+1 {
				r.Actions = append(r.Actions, field)
			}
		}
	}
	for _, s := range sendings {
		usual := slices.DeleteFunc(slices.Clone(s.fields), func(field string) bool { return !slices.Contains(r.Actions, field) })
		if 2*len(usual) > len(r.Actions) {
			r.Spans = append(r.Spans, s.Span)
		}
	}
	r.Actions = append(r.Actions, press)
	return r
}
