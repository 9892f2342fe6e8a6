package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// What only running would tell is a hole in a word's text.
const (
	unknown = "\x00" // anything
	listed  = "\x01" // the name of a file in a listing, which could look like an option
	tame    = "\x02" // a path or a name that does not look like an option
	number  = "\x03"
	holes   = unknown + listed + tame + number
)

// word is an argument, as far as it is known.
type word struct {
	text  string
	glob  bool // it is a pattern
	split bool // it has an unquoted hole
	dash  bool // the pattern matches a name that looks like an option
}

func (w word) known() bool { return !strings.ContainsAny(w.text, holes) }

// open reports whether a word may turn out to be any option.
func (w word) open() bool {
	name, _, _ := strings.Cut(w.text, "=")
	return w.dash || w.split && strings.ContainsAny(w.text, unknown+listed) || strings.HasPrefix(w.text, unknown) || strings.HasPrefix(w.text, listed) ||
		strings.HasPrefix(name, "-") && (w.glob && strings.ContainsAny(name, "*?[") || strings.ContainsAny(name, unknown+listed+tame))
}

func numeric(text string) bool { return strings.Trim(text, "0123456789-"+number) == "" }

func fill(text, with string) string {
	if !strings.ContainsAny(text, holes) {
		return text
	}
	return strings.NewReplacer(unknown, with, listed, with, tame, with, number, with).Replace(text)
}

// show makes a reason short and printable.
func show(reason string) string {
	if len(reason) > 200 {
		reason = reason[:200] + unknown
	}
	return strings.Map(func(r rune) rune {
		if !strconv.IsPrint(r) {
			return ' '
		}
		return r
	}, fill(reason, "…"))
}

// in reports whether a name is one of the words of a list.
func in(name, list string) bool {
	if name == "" || !strings.Contains(list, name) {
		return false
	}
	for item := range strings.FieldsSeq(list) {
		if item == name {
			return true
		}
	}
	return false
}

// words expands arguments, and judges the commands within them.
func (c *classifier) words(list []*syntax.Word) (out []word) {
	for _, w := range list {
		braced := *w
		if !syntax.SplitBraces(&braced) {
			out = append(out, c.fields(w)...)
			continue
		}
		for each, err := range expand.BracesSeq(nil, &braced) {
			if err != nil {
				c.work = maxWork
			}
			if !c.spend(4) {
				return out
			}
			out = append(out, c.fields(each)...)
		}
	}
	return out
}

// fields expands one word into the arguments that it becomes.
func (c *classifier) fields(w *syntax.Word) (out []word) {
	var now word
	quoted := false
	flush := func() {
		if now.text != "" || quoted {
			now.glob = now.glob && (strings.ContainsAny(now.text, "*?") || strings.Contains(now.text, "[") && strings.Contains(now.text, "]"))
			now.dash = now.glob && c.matchesOption(now.text)
			out = append(out, now)
		}
		now, quoted = word{}, false
	}
	for i, part := range w.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text := unescape(part.Value, "")
			if now.text == "" && !quoted && strings.HasPrefix(part.Value, "~") {
				text = c.tilde(text)
			} else if strings.HasSuffix(part.Value, "$") && i+1 < len(w.Parts) { // braces can put a name after it
				text += unknown
			}
			now.text += text
			now.glob = now.glob || strings.ContainsAny(part.Value, "*?[")
		case *syntax.SglQuoted, *syntax.DblQuoted:
			now.text, quoted = now.text+c.piece(part), true
		default:
			value := c.piece(part)
			if value == c.places.Home || value == c.dir {
				now.text += value
				continue
			}
			for j, field := range strings.Split(strings.NewReplacer("\t", " ", "\n", " ").Replace(value), " ") {
				if j > 0 {
					flush()
				}
				now.text += field
				now.glob, now.split = now.glob || strings.ContainsAny(field, "*?["), now.split || strings.ContainsAny(field, holes)
			}
		}
	}
	flush()
	c.spend(len(out))
	return out
}

func (c *classifier) tilde(text string) string {
	user, _, _ := strings.Cut(text[1:], "/")
	switch user {
	case "+":
		return c.variable("PWD") + text[2:]
	case "-":
		return unknown + text[2:]
	case "":
		return c.variable("HOME") + text[1:]
	}
	if strings.HasSuffix(c.places.Home, "/"+user) {
		return c.places.Home + text[1+len(user):]
	}
	return "/home/" + text[1:]
}

// unescape drops the backslashes before some characters, or before any.
func unescape(text, only string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (only == "" || strings.IndexByte(only, text[i+1]) >= 0) {
			if i++; text[i] == '\n' {
				continue
			}
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

// text expands a word where the shell neither splits nor globs it.
func (c *classifier) text(w *syntax.Word) (text string) {
	if w == nil {
		return ""
	}
	for i, part := range w.Parts {
		if lit, ok := part.(*syntax.Lit); ok && i == 0 && strings.HasPrefix(lit.Value, "~") {
			text += c.tilde(unescape(lit.Value, ""))
		} else if ok {
			text += unescape(lit.Value, "")
		} else {
			text += c.piece(part)
		}
	}
	return text
}

func (c *classifier) document(w *syntax.Word) string {
	if w == nil {
		return ""
	}
	return c.piece(&syntax.DblQuoted{Parts: w.Parts})
}

func (c *classifier) piece(part syntax.WordPart) (text string) {
	c.depth++
	defer func() { c.depth--; c.work += len(text) / 64 }()
	if !c.spend(0) {
		return unknown
	}
	switch part := part.(type) {
	case *syntax.Lit:
		return unescape(part.Value, "$`\"\\\n")
	case *syntax.SglQuoted:
		if !part.Dollar {
			return part.Value
		}
		text, _, err := expand.Format(nil, part.Value, nil)
		if err != nil || strings.ContainsAny(text, holes) || strings.Contains(part.Value, `\c`) {
			return unknown
		}
		return text
	case *syntax.DblQuoted:
		for _, inner := range part.Parts {
			text += c.piece(inner)
		}
		return text
	case *syntax.ParamExp:
		return c.parameter(part)
	case *syntax.ArithmExp:
		c.arithmetic(part.X)
		return number
	case *syntax.CmdSubst:
		c.oldBash(part)
		c.apart(func() { c.stmts(part.Stmts) })
		if len(part.Stmts) != 1 {
			return unknown
		}
		return c.output(part.Stmts[0])
	case *syntax.ProcSubst:
		c.oldBash(part)
		input := c.input
		c.input = word{text: unknown}
		c.apart(func() { c.stmts(part.Stmts) })
		c.input = input
		return "/dev/null" // a pipe, which is no more protected than this
	}
	c.aside(Destructive, "it uses syntax that is not understood")
	return unknown
}

// oldBash asks about a substitution that a Mac's bash 3.2 may end elsewhere, since it only counts brackets and quotes.
func (c *classifier) oldBash(substitution syntax.Node) {
	const counted = "()'\"`"
	differs := false
	syntax.Walk(substitution, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.CaseClause:
			differs = true
		case *syntax.Comment:
			differs = differs || strings.ContainsAny(n.Text, counted)
		case *syntax.Redirect:
			differs = differs || n.Hdoc != nil && slices.ContainsFunc(n.Hdoc.Parts, func(part syntax.WordPart) bool {
				text, plain := part.(*syntax.Lit)
				return plain && strings.ContainsAny(text.Value, counted)
			})
		}
		return !differs
	})
	if differs {
		c.aside(Destructive, "an old bash would read its substitution another way")
	}
}

// output says what the statement that has just been judged prints.
func (c *classifier) output(s *syntax.Stmt) string {
	switch cmd := s.Cmd.(type) {
	case *syntax.CallExpr:
		return c.printed
	case *syntax.BinaryCmd:
		if cmd.Op == syntax.Pipe {
			return c.output(cmd.Y)
		}
	}
	return unknown
}

// prints says what a read-only command prints, if that is known well enough to be an argument of another.
func (c *classifier) prints(name string, args []word) string {
	o := parse(args, "")
	sub := o.operand(0)
	worst := tame // of the holes in its arguments
	for _, a := range args {
		if a.open() {
			worst = unknown
		}
	}
	switch {
	case name == "echo" && len(o.options) == 0 && !strings.ContainsAny(join(args), `\*?[`):
		return join(args)
	case name == "pwd":
		return c.variable("PWD")
	case name == "wc" && len(o.operands) == 0, in(name, "nproc pgrep seq") && !o.has("-l -a -f -s --format --separator"), name == "date" && join(args) == "+%s":
		return number
	case name == "which" && len(args) == 1 && args[0].known() && !strings.ContainsAny(sub, "/ "):
		return "/" + tame + "/" + sub
	case in(name, "which whoami uname hostname id xcode-select arch"), name == "command" && o.has("-v"), name == "date" && !strings.ContainsAny(join(args), " /.") && !strings.HasPrefix(sub, "+-"),
		name == "go" && in(sub, "env") && len(o.operands) == 2, name == "brew" && o.has("--prefix"), name == "npm" && in(sub, "root prefix"),
		name == "git" && (in(sub, "merge-base describe") || sub == "rev-parse" && !o.has("--sq-quote --prefix") && len(o.operands) <= 2 && len(o.options) <= 1 && (len(o.options) == 0 || o.has("--show-toplevel --short --abbrev-ref --git-dir")) || join(args) == "branch --show-current"),
		name == "find" && !strings.Contains(join(args), "-printf") && !strings.Contains(join(args), "-exec"):
		return worst
	case in(name, "dirname basename realpath readlink") && len(o.operands) > 0:
		for _, a := range o.operands {
			if c.lists(a); name == "dirname" {
				c.lists(word{text: a.text + "/.."})
			}
		}
		return worst
	case name == "ls", in(name, "grep egrep rg") && o.has("-l -L --files --files-with-matches"), name == "fd" && !o.has("--format -x -X"),
		name == "git" && (sub == "ls-files" && !o.has("--format") || sub == "diff" && o.has("--name-only") && !o.has("--line-prefix") || sub == "grep" && o.has("-l")):
		return listed
	case len(c.input.text) == 1 && (in(name, "sort uniq") && len(o.operands) == 0 || in(name, "head tail") && !o.has("-c --bytes") && numeric(join(o.operands)) ||
		in(name, "grep egrep") && len(o.operands) == 1 && o.only("-v -i -E -F -w -z")):
		return c.input.text
	}
	return unknown
}

func join(args []word) string {
	texts := make([]string, len(args))
	for i, a := range args {
		texts[i] = a.text
	}
	return strings.Join(texts, " ")
}
