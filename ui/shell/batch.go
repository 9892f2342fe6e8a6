package shell

import (
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/ui/view"
)

// The lines of the form's pop-up that says how often to run.
const (
	once = iota
	eachCopied
	eachInFile
)

// batchControls are the part of a form that makes its run a batch.
func batchControls(p *palette) view.Widget {
	each := p.request.Each
	how := view.Widget{Kind: view.Pick, ID: "how", Options: []string{"Once", "For each row of the copied table", "For each row of a file"},
		Select: func(i int) {
			p.request.Each, p.problem, p.unfinished, p.focus = nil, "", false, ""
			if i == eachCopied {
				p.request.Each = &api.Each{Source: api.FromClipboard}
			} else if i == eachInFile {
				p.request.Each, p.focus = &api.Each{}, "table"
			}
			if (each == nil) != (i == once) { // a value that was meant for one run must not go into every row
				clear(p.request.Params)
			}
		}}
	if each == nil {
		return labelled("Run", how)
	}
	if how.Selected = eachInFile; each.Source == api.FromClipboard && p.focus != "table" {
		how.Selected = eachCopied
	}
	check := func(id, text string, on *bool) view.Widget {
		return view.Line(view.Widget{Kind: view.Space, Width: captionWidth}, view.Widget{Kind: view.Check, ID: id, Text: text, On: *on, Press: func() { *on = !*on }}, view.Spring())
	}
	return view.Stack(labelled("Run", how),
		view.When(how.Selected == eachInFile, labelled("File", view.Widget{Kind: view.Field, ID: "table", Text: each.Source, Placeholder: "The path of a CSV, TSV, XLSX or JSON Lines file",
			Change: func(text string) { each.Source, p.unfinished = text, false }})),
		check("resume", "Skip rows that were done before", &each.Resume),
		check("keep going", "Go on past a row that halts", &each.KeepGoing))
}

// columnControl is a parameter's control in a batch, where only what is typed goes for all rows.
func columnControl(param api.Parameter, values map[string]string) view.Widget {
	w := view.Widget{Kind: view.Field, ID: "all " + param.Name, Label: caption(param.Name), Secret: param.Secret, Text: values[param.Name],
		Placeholder: "From its column, or one value for all rows", Change: func(text string) { values[param.Name] = text }}
	if param.Secret {
		w.Placeholder = "From its column, or the stored one"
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
	r.resumable = r.results != "" && slices.ContainsFunc(result.Rows, func(row api.RowResult) bool { return !row.OK() && row.Status != api.Uncertain })
	if r.status == "halted" || result.OK { // the person may have turned away
		go s.System.Notify(r.skill+map[bool]string{true: " is done", false: " halted"}[result.OK], sentence(r.tally))
	}
}
