package shell

import (
	"cmp"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/ui/view"
)

// batchControls are the part of a form that makes its run a batch.
func batchControls(p *palette) view.Widget {
	each := p.request.Each
	check := func(id, text string, on bool, press func()) view.Widget {
		return view.Line(view.Widget{Kind: view.Space, Width: captionWidth}, view.Widget{Kind: view.Check, ID: id, Text: text, On: on, Press: press}, view.Spring())
	}
	toggle := check("each", "Run for each row of a table", each != nil, func() {
		if p.problem, p.unfinished, p.focus = "", false, ""; p.request.Each == nil {
			p.request.Each, p.focus = &api.Each{}, "table"
		} else {
			p.request.Each = nil
		}
		clear(p.request.Params) // a value that was meant for one run must not go into every row
	})
	if each == nil {
		return view.Stack(toggle)
	}
	return view.Stack(toggle,
		labelled("Table", view.Widget{Kind: view.Field, ID: "table", Text: each.Source, Placeholder: "The copied range",
			Change: func(text string) { each.Source, p.unfinished = text, false }}),
		view.Line(view.Widget{Kind: view.Space, Width: captionWidth}, view.Say(view.Small, "A CSV, TSV, XLSX or JSON Lines file's path. Leave it empty for the range that you have copied.").Upto(2).Growing()),
		check("resume", "Skip rows that were done before", each.Resume, func() { each.Resume = !each.Resume }),
		check("keep going", "Go on past a row that halts", each.KeepGoing, func() { each.KeepGoing = !each.KeepGoing }))
}

// columnControl is a parameter's control in a batch, where only what is typed goes for all rows.
func columnControl(param api.Parameter, values map[string]string) view.Widget {
	w := view.Widget{Kind: view.Field, ID: "all " + param.Name, Label: caption(param.Name), Secret: param.Secret, Text: values[param.Name],
		Placeholder: "From its column, or one value for all rows", Change: func(text string) { values[param.Name] = text }}
	if param.Secret {
		w.Placeholder = "From its column, or the stored one"
	} else if param.Derived != "" {
		w.Placeholder = "From its column, or " + oneLine(param.Derived)
	}
	return w
}

// asBatch returns a batch's form as a run takes it.
func asBatch(req api.RunRequest) api.RunRequest {
	each := *req.Each
	each.Source = strings.Trim(each.Source, " \r\n\"'") // as a file manager copies a path
	if u, err := url.Parse(each.Source); err == nil && u.Scheme == "file" {
		each.Source = u.Path
	}
	each.Source = cmp.Or(each.Source, api.FromClipboard)
	req.Each, req.Params = &each, maps.Clone(req.Params)
	maps.DeleteFunc(req.Params, func(_, value string) bool { return value == "" })
	return req
}

// showRefusal puts in a form why its batch did not begin.
func (p *palette) showRefusal(err error) {
	var refusal *api.Error
	if p.unfinished = errors.As(err, &refusal) && refusal.Unfinished; p.unfinished {
		cause, _, _ := strings.Cut(err.Error(), "; add --resume")
		p.problem = oneLine(cause) + "."
		return
	}
	var lines []string
	for line := range strings.SplitSeq(err.Error(), "\n") { // one for each bad row
		lines = append(lines, oneLine(strings.TrimSpace(line)))
	}
	p.problem = strings.Join(lines, "\n")
}

// batchEnded takes in a batch's result, which stays until it is closed.
func (s *Shell) batchEnded(r *run, result *api.RunResult) {
	r.status, r.outcome, r.tally, r.results = result.Status, result.Error, result.Output, result.Results
	r.source = result.Source
	r.resumable = r.results != "" && slices.ContainsFunc(result.Rows, func(row api.RowResult) bool { return !row.OK() && row.Status != api.Uncertain })
	if r.status == "halted" || result.OK { // the person may have turned away
		go s.System.Notify(r.skill+map[bool]string{true: " is done", false: " halted"}[result.OK], sentence(r.tally))
	}
}
