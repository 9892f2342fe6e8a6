package app

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/leap-app/leap/agent/replay"
	"github.com/leap-app/leap/agent/safety"
	"github.com/leap-app/leap/agent/skill"
)

// previewed is how many of the first rows an approval shows. It shows the last too, which may be a total.
const previewed = 3

// allNotes says what is ignored, assumed or skipped. It quotes no cell.
func (b *batch) allNotes() []string {
	notes := slices.Concat(b.notes, b.recalled)
	for n, p := range b.columns {
		if empty := b.numbers(func(r row) bool { return r.todo && r.cells[n] == "" }); empty != nil && !p.Optional {
			notes = append(notes, p.Name+" is left empty in "+rowList(empty))
		}
	}
	if twins := b.numbers(func(r row) bool { return r.todo && r.kept.Nth > 0 }); twins != nil {
		notes = append(notes, "the same as an earlier row, and run all the same: "+rowList(twins))
	}
	return notes
}

// approveBatch asks once for all the rows that are to be run. The status is empty if they may be.
func (a *App) approveBatch(ctx context.Context, b *batch) (status, reason string, err error) {
	if b.left() == 0 {
		return "", "", nil
	}
	wait := b.job.Timeouts.Approval
	d, err := a.gate.Ask(ctx, b.preview(), b.job.Policy, wait)
	switch denied := string(replay.Denied); {
	case ctx.Err() != nil:
		return string(replay.Cancelled), "cancelled before the first row", nil
	case err != nil || d.Answer != safety.Deny:
		return "", "", err
	case d.By == safety.ByNoInput:
		return denied, "denied: a batch always asks once, and --no-input asks nobody; add --yes to approve it", nil
	case d.By == safety.ByTimeout:
		return denied, fmt.Sprintf("denied: nobody approved the batch within %s", wait), nil
	default:
		return denied, "denied: the batch was not approved (answered by " + d.By + ")", nil
	}
}

// preview is a batch's approval. Only its details, which are not stored, quote cells.
func (b *batch) preview() safety.Request {
	s, left := b.job.Skill, b.left()
	req := safety.Request{Kind: safety.AskPlan, Run: b.job.ID, Skill: s.Name, By: b.job.By, Answers: []safety.Answer{safety.Allow, safety.Deny},
		Title: fmt.Sprintf("Run %s for %s of %s", s.Name, countRows(left), skill.Plain(b.name())), Why: "a batch always asks once"}
	if risks := b.risks(); risks != nil {
		req.Why += ", and " + strings.Join(risks, " and ") + " with no further question"
	}
	for _, note := range b.allNotes() { // first, since they are what may be wrong
		req.Details = append(req.Details, "Note: "+note)
	}
	var first *row
	passed := 0
	for i := range b.rows {
		r := &b.rows[i]
		if !r.todo {
			continue
		}
		if first, passed = cmp.Or(first, r), passed+1; passed > previewed && passed < left {
			continue
		} else if passed > previewed+1 {
			req.Details = append(req.Details, fmt.Sprintf("… and %d more, and last:", left-previewed-1))
		}
		var cells []string
		for n, p := range b.columns {
			cells = append(cells, showValue(p, r.cells[n]))
		}
		req.Details = append(req.Details, fmt.Sprintf("Row %d: %s", r.Row, strings.Join(cells, ", ")))
	}
	for _, name := range slices.Sorted(maps.Keys(b.fixed)) {
		req.Details = append(req.Details, "In every row: "+showValue(*s.Param(name), b.fixed[name]))
	}
	job := b.job
	job.Values, _ = b.values(first)
	req.Details = append(append(req.Details, fmt.Sprintf("For each row, as for row %d:", first.Row)), replay.Plan(job)...)
	return req
}

func showValue(p skill.Param, value string) string {
	const longest = 40
	if p.Secret() {
		return p.Name + " •••"
	}
	if runes := []rune(value); len(runes) > longest {
		value = string(runes[:longest]) + "…"
	}
	return p.Name + " " + skill.Quote(value)
}

// risks says which steps delete, pay or send in any row, where a cell may be the label that is pressed.
func (b *batch) risks() (risks []string) {
	for i := range b.job.Skill.Steps {
		st := &b.job.Skill.Steps[i]
		wording := slices.Clone(st.Path)
		for _, t := range []*skill.Target{st.Target, st.To} {
			if t != nil {
				wording = append(wording, t.Label)
			}
		}
		varies := slices.ContainsFunc(wording, func(t skill.Template) bool { return len(t.Names()) > 0 })
		found := map[string]bool{st.Risk(b.fixed): true}
		for n := 0; varies && n < len(b.rows); n++ {
			if b.rows[n].todo {
				values, _ := b.values(&b.rows[n])
				found[st.Risk(values)] = true
			}
		}
		delete(found, "")
		for _, risk := range slices.Sorted(maps.Keys(found)) {
			risks = append(risks, fmt.Sprintf("step %d %s something", i+1, risk))
		}
	}
	return risks
}
