package envelope

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

const (
	head     = "<<<LEO_PATCH>>>\nFILE: /p/f\nACTION: modify\nRISK: LOW\nSUMMARY: s\n<<<CONTENT>>>\n"
	end      = "<<<END_LEO_PATCH>>>"
	editHead = "<<<LEO_EDIT>>>\nfile: /p/f\n<<<OLD_STR>>>\n"
	divide   = "\n<<<NEW_STR>>>\n"
	editEnd  = "<<<END_LEO_EDIT>>>"
)

func outcome(f Form, reply string) string {
	f.Tag = "t1"
	e, err := f.Parse(reply)
	var invalid *Invalid
	switch {
	case errors.As(err, &invalid):
		return "!" + string(invalid.Stage)
	case err != nil:
		return "!" + err.Error()
	case f.Kind == Edit:
		return e.Old + "→" + e.New
	}
	return e.Content
}

const cut = "!the reply was cut short"

// patches gives a file's name and text, a reply, and what is read from it.
func patches() [][4]string {
	example := "a\n" + head + "x\n" + end + "\nb\n"
	tagged := strings.ReplaceAll(head, ">>>", " t1>>>")
	return [][4]string{
		{"f", "o\n", head + "a\n" + end, "a\n"},
		{"f", "o", head + "a\n\n" + end, "a"},
		{"f", "o\n\n", head + "a\n\n" + end, "a\n\n"},
		{"f", "o\n", head + "a\n\n" + end, "a\n"},
		{"f", "", head + "\n  a\n" + end, "\n  a\n"},
		{"f", "o\n", "I use <<<LEO_PATCH>>> as asked: " + head + "a\n" + end + " Done, with " + end + " last.", "a\n"},
		{"f", "o\n", "````\n" + head + "```c++\na\n```\n" + end + "\n````", "a\n"},
		{"f", "o\n", strings.ReplaceAll(head+"a\nb\n"+end, "\n", "\r\n"), "a\nb\n"},
		{"f", "o\n", "**<<<LEO_PATCH>>>**\n**File:** `/p/f`\naction: Modify\nrisk: low\nSummary: adds <<<CONTENT>>> to it\n`<<<CONTENT>>>`\na}" + end, "a}\n"},
		{"f", "o\n", head + "```python\n'''\n```\nx\n```\n'''\n```\n" + end, "'''\n```\nx\n```\n'''\n"},
		{"f.md", "o\n", head + "```go\na\n```\ntext\n```sh\nb\n```\n" + end, "```go\na\n```\ntext\n```sh\nb\n```\n"},
		{"f.md", "o\n", head + "```markdown\n# T\n```go\na\n```\n```\n" + end, "# T\n```go\na\n```\n"},
		{"f", "```go\no\n```\n", head + "```go\na\n```\n" + end, "```go\na\n```\n"},
		{"f", "```go\no\n```\n", head + "```text\n```go\na\n```\n```\n" + end, "```go\na\n```\n"},
		{"f", "o\n", head + "```go\na\n" + end + "\n```", "!extraction"},
		{"f", "o\n", head + "a\n```\n" + end, "!extraction"},
		{"f", example, head + example + end, example},
		{"f", "o\n", head + example + end, example},
		{"f", "o\n", head + "a\n" + head + "x\n" + end, cut},
		{"f", end + "\nb\n", head + "a\n" + end + "\nb", cut},
		{"f", end + "\nb\n", head + "a\n" + end + "\nb\n" + end, "a\n" + end + "\nb\n"},
		{"f", "o\n", head + `e = "` + end, cut},
		{"f", example, tagged + "a\n<<<END_LEO_PATCH t1>>>", "a\n"},
		{"f", "o\n", tagged + "a\n" + end, cut},
		{"f", "o\n", head + "a\n" + end + "\nOr:\n" + head + "b\n" + end, "!syntactic"},
		{"f", "o\n", head + "a\n" + end + "\n" + end, "!syntactic"},
		{"f", "o\n", "No.", "!syntactic"},
		{"f", "o\n", head[:30], cut},
		{"f", "o\n", "<<<LEO_PATCH>>>\nFILE: /p/f\n" + end, "!syntactic"},
		{"f", "o\n", strings.Replace(head, "RISK: LOW\n", "", 1) + "a\n" + end, "!extraction"},
		{"f", "o\n", strings.Replace(head, "modify", "delete", 1) + "a\n" + end, "!extraction"},
		{"f", "o\n", "<<<LEO_PATCH>>>\nACTION: error\nSUMMARY: no: it is generated\n" + end, "!the model declined: no: it is generated"},
		{"f", "o\n", "<<<LEO_PATCH>>>\nACTION: error\nSUMMARY: unclear", "!the model declined: unclear"},
	}
}

func TestPatch(t *testing.T) {
	for _, c := range patches() {
		if got := outcome(Form{Kind: Patch, Path: "/p/" + c[0], Source: c[1]}, c[2]); got != c[3] {
			t.Errorf("%q over %q gave %q, want %q", c[2], c[1], got, c[3])
		}
	}
}

func edits() [][3]string {
	own := "a" + divide + "b\n" + editEnd + "\nc"
	return [][3]string{
		{"a\n", "Here:\n```\n" + editHead + " a" + divide + " a\n b\n" + editEnd + "\n```", " a→ a\n b"},
		{"a\n", editHead + "a" + divide + editEnd, "a→"},
		{"a\n", editHead + "```go\na\n```" + divide + "```go\nb\n```\n" + editEnd, "a→b"},
		{"```\na\n```\n", editHead + "```\na\n```" + divide + "```\nb\n```\n" + editEnd, "```\na\n```→```\nb\n```"},
		{own, editHead + own + divide + own + "!\n" + editEnd, own + "→" + own + "!"},
		{own, editHead + own, cut},
		{own, editHead + own + divide + own, cut},
		{"a\n", editHead + "a" + divide + "b", cut},
		{"a\n", editHead + "a\n" + editEnd, "!syntactic"},
		{"a\nc\n", editHead + "a" + divide + "b\n<<<OLD_STR>>>\nc" + divide + "d\n" + editEnd, "!extraction"},
	}
}

func TestEdit(t *testing.T) {
	for _, c := range edits() {
		if got := outcome(Form{Kind: Edit, Path: "/p/f", Source: c[0]}, c[1]); got != c[2] {
			t.Errorf("%q over %q gave %q, want %q", c[1], c[0], got, c[2])
		}
	}
}

func TestObject(t *testing.T) {
	for reply, want := range map[string]string{
		"Use {braces} and {\"b\": {\"a\": 0}}:\n```json\n{\"a\": \"``` } " + Done + "\"}\n```\n" + Done: "{\"a\": \"``` } " + Done + "\"}",
		`{"b": {"a": 1}, "a": [`:           "cut short",
		"```json\n{\"a\": [1,\n```":        "cut short",
		`{"b": 1,, "c": {"a": 1}} ` + Done: "not valid",
		"none":                             "no JSON",
	} {
		if got, err := Object(reply, "a"); string(got) != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q gave %s, %v", reply, got, err)
		}
	}
}

func TestFenced(t *testing.T) {
	for message, want := range map[string]bool{
		"So:\n````\n" + head + "```\na\n```\n" + end + "\n````\nOne.\nTwo, with " + end + ".\nThree.": true,
		head + "\n```go\na\n```\n" + end:                              true,
		editHead + "```\na\n```" + divide + "```\nb\n```\n" + editEnd: true,
		"Going on:\n```\na\n```\nMore follows.":                       true,
		"```json\n{}\n```\n" + Done:                                   true,
		head + "a\n" + end:                                            false,
		"```\nx\n```\n" + head + "a" + end:                            false,
		"```\n" + head + "a\n```\nb\n```\nc\n" + end + "\n```":        false,
		"```\na\n```\nb\nc\nd":                                        false,
		"a\nb":                                                        false,
	} {
		if Fenced(message) != want {
			t.Errorf("Fenced(%q) is not %v", message, want)
		}
	}
}

func TestJoin(t *testing.T) {
	var source string
	for i := range 40 {
		source += fmt.Sprintf("\tcall(%d, \"number %[1]d\")\n", i)
	}
	c := Cut{Text: source[:300], Source: source, Exact: true}
	anchor, _ := c.Anchor()
	for next, joins := range map[string]bool{
		anchor + source[300:]: true, "Continuing:\n```go\n" + anchor + source[300:]: true, source[100:]: true, source[285:]: true, source[300:]: true,
		source[400:]: false, "Sure, here is the rest.\n" + source[300:]: false, source[298:]: false, "": false, anchor + "\n" + end: false, "\n" + end: false, source[200:280] + "x": false,
	} {
		if got, ok := c.Join(next); ok != joins || ok && got != source {
			t.Errorf("%.60q gave %v and %q", next, ok, got)
		}
	}
	if anchor, _ := (Cut{Text: "a\n" + strings.Repeat("x\n", 9000)}).Anchor(); anchor != "" {
		t.Errorf("a text of one line over and over has the anchor %.20q", anchor)
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range patches() {
		f.Add(c[1], c[2])
	}
	for _, c := range edits() {
		f.Add(c[0], c[1])
	}
	f.Fuzz(func(t *testing.T, source, reply string) {
		_, _ = Object(reply, "a")
		if text, ok := (Cut{Text: source, Source: source, Exact: len(reply)%2 == 0}).Join(reply); ok && len(text) > len(source)+len(reply) {
			t.Fatalf("the join is %q", text)
		}
		for _, kind := range []Kind{Patch, Edit} {
			form := Form{Kind: kind, Path: "/p/f", Source: source, Tag: "t1"}
			form.Restarts(reply)
			e, err := form.Parse(reply)
			if err != nil {
				continue
			}
			unix := strings.ReplaceAll(reply, "\r\n", "\n")
			for _, part := range []string{strings.TrimRight(e.Content, "\n"), e.Old, e.New, e.File, "<<<" + form.closer()} {
				if !strings.Contains(unix, part) {
					t.Fatalf("%q is not in the reply", part)
				}
			}
		}
		// Any file comes back from the envelope that is asked for, with any markers and fences of its own.
		if source == "" || strings.Contains(source, "\r") || strings.Contains(source, " t1>>>") {
			return
		}
		form := Form{Kind: Patch, Path: "/p/f", Source: source, Tag: "t1"}
		filled := strings.NewReplacer("LOW, MEDIUM or HIGH", "LOW", "the whole file", strings.TrimSuffix(source, "\n")).Replace(form.Layout("modify"))
		if e, err := form.Parse(filled); err != nil || e.Content != source {
			t.Fatalf("%q came back as %q, %v", source, e.Content, err)
		}
	})
}

func TestASeamIsHeldAgainstTheSource(t *testing.T) {
	var source string
	for n := range 40 {
		source += fmt.Sprintf("def f%d():\n    return %[1]d if a else b\n", n)
	}
	source += "rows = [\n" + strings.Repeat("    0, 0, 0, 0, 0,\n", 12) + "]\n"
	want := strings.ReplaceAll(source, "return", "yield")
	after := func(text string) int { return strings.Index(want, text) + len(text) }
	from := func(text string) string { return want[strings.Index(want, text):] }
	for name, c := range map[string]struct {
		cut   int
		next  string
		joins bool
	}{
		"straight on":            {after("f20():\n    yie"), from("ld 20"), true},
		"the line again":         {after("f20():\n    yie"), from("    yield 20"), true},
		"no newline":             {after("20 if a else b"), from("def f21"), false},
		"no space":               {after("20 if a"), from("else b\ndef f21"), false},
		"half an indentation":    {after("f20():\n  "), from("yield 20"), false},
		"skipped within":         {after("f20():\n    yie"), from("def f24"), false},
		"skipped lines":          {after("20 if a else b\n"), from("def f25"), false},
		"gone back":              {after("20 if a else b\n"), strings.Replace(from("def f19"), "19 if", "19  if", 1), false},
		"rows taken for overlap": {after("rows = [\n") + 6*19, want[after("rows = [\n")+6*19:], false},
		"closed early":           {after("f20():\n    yie"), "\n<<<END_LEO_PATCH>>>", false},
	} {
		if got, ok := (Cut{Text: want[:c.cut], Source: source, Exact: true}).Join(c.next); ok && got != want || c.joins && !ok {
			t.Errorf("%s: %v, with the seam %q", name, ok, got[min(len(got), c.cut-30):min(len(got), c.cut+30)])
		}
	}
}

func TestMoreOfTheSameIsNoRepeat(t *testing.T) {
	rows := strings.Repeat("    0,\n", 30)
	if got, ok := (Cut{Text: "rows = [\n" + rows, Exact: true}).Join(rows + "]\n"); ok && strings.Count(got, "0") != 60 {
		t.Errorf("rows were lost: %q", got)
	}
	if got, ok := (Cut{Text: "x = foo(a) if b", Exact: true}).Join("else c\n"); ok {
		t.Errorf("a space was lost: %q", got)
	}
}

func TestWhatIsOnlyMentionedIsNoAnswer(t *testing.T) {
	const done, run = `{"action":"done"}`, `{"action":"run"}`
	for reply, want := range map[string]string{
		"I will send " + done + " later. For now:\n```json\n" + run + "\n```\n" + Done: run,
		"I cannot say " + done + " yet.":                                               "",
		done + "\nor\n" + run:                                                          "",
		"Here: " + run + Done + "\nBye {x}":                                            run,
	} {
		if got, _ := Object(reply, "action"); string(got) != want {
			t.Errorf("%q gives %s", reply, got)
		}
	}
	form := Form{Kind: Patch, Path: "/p/a", Source: "a=1\n"}
	for _, reply := range []string{strings.Replace(form.Layout("modify"), "LOW, MEDIUM or HIGH", "LOW", 1),
		"1. Here:\n   <<<LEO_PATCH>>>\n   FILE: /p/a\n   ACTION: modify\n   RISK: LOW\n   SUMMARY: s\n   <<<CONTENT>>>\n   a=2\n   <<<END_LEO_PATCH>>>"} {
		if e, err := form.Parse(reply); err == nil {
			t.Errorf("%q gives %q", reply, e.Content)
		}
	}
}
