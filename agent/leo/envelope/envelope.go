// Package envelope finds what a model was asked for in its reply, and joins the parts of a reply that was cut.
// Where a reply could be read in two ways, it is not read at all.
package envelope

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrCut says that a reply ends before what it holds does.
var ErrCut = errors.New("the reply was cut short")

// Stage says which check a reply failed.
type Stage string

// The stages.
const (
	Syntactic  Stage = "syntactic"  // the markers
	Extraction Stage = "extraction" // the headers and sections
	Safety     Stage = "safety"     // the file
	Semantic   Stage = "semantic"   // the content
)

// Invalid is a whole reply that cannot be used.
type Invalid struct {
	Stage Stage
	Why   string
}

func (e *Invalid) Error() string { return e.Why }

// Refuse makes an Invalid.
func Refuse(stage Stage, format string, args ...any) error {
	return &Invalid{stage, fmt.Sprintf(format, args...)}
}

// Declined is the reason of a model that answered with the action "error".
type Declined string

func (d Declined) Error() string { return "the model declined: " + string(d) }

// Kind is what an envelope carries, and the name of its opening marker.
type Kind string

// The kinds.
const (
	Patch Kind = "LEO_PATCH" // a whole file
	Edit  Kind = "LEO_EDIT"  // one replacement
)

// Form is the envelope that was asked for.
type Form struct {
	Kind Kind
	Path string
	// Source is the file and Task the request, as the model saw them.
	Source, Task string
	// Tag is a word that neither holds. A marker that bears it cannot be the file's own text.
	Tag string
}

// Envelope is a reply's answer. The Action of an Edit is "edit".
type Envelope struct {
	File, Action, Risk, Summary string
	// Removed is the header in which the model names the secrets that it took out on purpose.
	Removed string
	// Content is a Patch's, with the file's final newline. Old and New are an Edit's.
	Content, Old, New string
}

const (
	contentMark = "CONTENT"
	oldMark     = "OLD_STR"
	newMark     = "NEW_STR"
)

func plain(name string) string { return "<<<" + name + ">>>" }

func (f Form) tagged(name string) string { return plain(name + " " + f.Tag) }

func (f Form) opener() string { return string(f.Kind) }
func (f Form) closer() string { return "END_" + string(f.Kind) }

// crowded reports whether the file or the task has markers of its own.
func (f Form) crowded() bool {
	return slices.ContainsFunc([]string{f.opener(), f.closer(), contentMark, oldMark, newMark}, func(name string) bool {
		return strings.Contains(f.Source, plain(name)) || strings.Contains(f.Task, plain(name))
	})
}

// Layout shows a model the envelope to write.
func (f Form) Layout(action string) string {
	mark := plain
	if f.crowded() {
		mark = f.tagged
	}
	body := mark(contentMark) + "\nthe whole file\n"
	if f.Kind == Edit {
		body = mark(oldMark) + "\nthe exact text to replace\n" + mark(newMark) + "\nwhat replaces it\n"
	}
	return fmt.Sprintf("%s\nFILE: %s\nACTION: %s\nRISK: LOW, MEDIUM or HIGH\nSUMMARY: one sentence\n%s%s", mark(f.opener()), f.Path, action, body, mark(f.closer()))
}

// Parse finds the envelope in a reply. Its error is ErrCut, an *Invalid or a Declined.
func (f Form) Parse(reply string) (Envelope, error) {
	reply = strings.ReplaceAll(reply, "\r\n", "\n")
	at, opener := f.opening(reply)
	if at < 0 {
		return Envelope{}, Refuse(Syntactic, "the reply has no %s envelope", plain(f.opener()))
	}
	rest := reply[at+len(opener):]
	spell := func(name string) string {
		if strings.Contains(rest, f.tagged(name)) || name == f.closer() && opener != plain(f.opener()) {
			return f.tagged(name)
		}
		return plain(name)
	}
	first, closer := spell(contentMark), spell(f.closer())
	if f.Kind == Edit {
		first = spell(oldMark)
	}
	starts, ends := f.find(rest, first), f.find(rest, closer)
	head := len(rest)
	for _, found := range [][]spot{starts, ends} {
		if len(found) > 0 {
			head = min(head, found[0].from)
		}
	}
	e := headers(rest[:head])
	switch {
	case e.Action == "error" && (e.Summary != "" || len(ends) > 0):
		return e, Declined(e.Summary)
	case len(ends) == 0:
		return e, ErrCut
	case len(starts) == 0 || starts[0].from > head || starts[0].to > ends[len(ends)-1].from:
		return e, Refuse(Syntactic, "the envelope has no %s marker", first)
	}
	body, sure := rest[starts[0].to:ends[len(ends)-1].from], closer != plain(f.closer())
	// An envelope in a Markdown list is indented as a whole, and its file is not.
	if margin := indent(strings.TrimPrefix(rest[starts[0].from:], "\n")); margin != "" &&
		!slices.ContainsFunc(strings.Split(body, "\n"), func(line string) bool { return strings.TrimSpace(line) != "" && !strings.HasPrefix(line, margin) }) {
		return e, Refuse(Extraction, "the envelope is indented; begin each marker, and each line of the file, at the margin")
	}
	var err error
	if f.Kind == Edit {
		e.Old, e.New, err = f.pair(body, spell(newMark), sure)
	} else {
		e.Content, err = f.content(body, sure)
	}
	if err != nil {
		return e, err
	}
	return e, f.complete(&e)
}

// opening finds the first opening marker that headers follow, or that the reply ends with. Prose may mention others.
func (f Form) opening(reply string) (at int, marker string) {
	for stem := "<<<" + f.opener(); ; at += len(stem) {
		i := strings.Index(reply[at:], stem)
		if i < 0 {
			return -1, ""
		}
		at += i
		for _, marker := range []string{plain(f.opener()), f.tagged(f.opener())} {
			if rest, ok := strings.CutPrefix(reply[at:], marker); ok {
				next := strings.TrimLeft(rest[:min(len(rest), 80)], decoration+"\n")
				if key, _, _ := strings.Cut(next, ":"); field(&Envelope{}, key) != nil || len(next) < len("summary") || strings.HasPrefix(next, "<<<") {
					return at, marker
				}
			}
		}
	}
}

// decoration is what Markdown may put around a marker or a header.
const decoration = " \t`*"

func field(e *Envelope, key string) *string {
	return map[string]*string{"file": &e.File, "action": &e.Action, "risk": &e.Risk, "summary": &e.Summary, "removed": &e.Removed}[strings.ToLower(strings.Trim(key, decoration))]
}

func headers(block string) (e Envelope) {
	for line := range strings.Lines(block[:min(len(block), 16<<10)]) {
		key, value, _ := strings.Cut(line, ":")
		if to := field(&e, key); to != nil && *to == "" {
			*to = strings.TrimSpace(strings.TrimPrefix(value, "**"))
		}
	}
	for _, word := range []*string{&e.File, &e.Action, &e.Risk} {
		*word = strings.Trim(*word, decoration+`"`)
	}
	e.Action, e.Risk = strings.ToLower(e.Action), strings.ToUpper(e.Risk)
	return e
}

// complete checks the headers, and fills in those that an edit may leave out.
func (f Form) complete(e *Envelope) error {
	rated := slices.Contains([]string{"LOW", "MEDIUM", "HIGH"}, e.Risk)
	switch {
	case e.File == "":
		return Refuse(Extraction, "the envelope has no FILE header")
	case strings.TrimSpace(e.Content) == "the whole file" || e.New == "what replaces it":
		return Refuse(Extraction, "the envelope holds the words of the example, and not the file's")
	case f.Kind == Edit && e.Action != "" && e.Action != "edit" && e.Action != "modify":
		return Refuse(Extraction, "the ACTION of an edit must be edit")
	case f.Kind == Edit:
		if e.Action = "edit"; !rated {
			e.Risk = "?"
		}
	case e.Action != "create" && e.Action != "modify":
		return Refuse(Extraction, "the envelope needs an ACTION header of create or modify")
	case !rated:
		return Refuse(Extraction, "the envelope needs a RISK header of LOW, MEDIUM or HIGH")
	case e.Summary == "":
		return Refuse(Extraction, "the envelope has no SUMMARY header")
	}
	return nil
}

// A spot is where a marker stands, with its decoration.
type spot struct{ from, to int }

// leading finds a marker wherever it begins a line.
func leading(text, marker string) []spot {
	return spots(text, marker, func(before, _ string) bool { return before == "" || strings.HasSuffix(before, "\n") })
}

// find is leading but, where the marker can be nothing else, also takes one that is stuck to the end of a line.
func (f Form) find(text, marker string) []spot {
	found := leading(text, marker)
	if len(found) > 0 || strings.Contains(f.Source, marker) || strings.Contains(f.Task, marker) {
		return found
	}
	return spots(text, marker, func(before, after string) bool {
		return (after == "" || after[0] == '\n') && strings.HasPrefix(text[len(before):], marker) && !strings.ContainsAny(before[len(before)-1:], `"'`)
	})
}

func spots(text, marker string, fits func(before, after string) bool) (found []spot) {
	for at := 0; ; {
		i := strings.Index(text[at:], marker)
		if i < 0 {
			return found
		}
		before := strings.TrimRight(text[:at+i], decoration)
		at += i + len(marker)
		after := strings.TrimLeft(text[at:], decoration)
		if after != "" && after[0] != '\n' {
			after = text[at:]
		}
		if fits(before, after) {
			found = append(found, spot{len(before), len(text) - len(after)})
		}
	}
}
