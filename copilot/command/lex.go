package command

import "strings"

// word is one word of a command line.
type word struct {
	start, end int      // in the line
	value      string   // without its quotes
	inner      []string // the commands that it substitutes
	after      string   // the redirection that it follows, if any
}

// stage is one simple command.
type stage struct {
	words []word
	piped bool // it reads what an earlier one writes
}

// lexer splits a line well enough to find its secrets. It takes anything: an open quote ends with the line.
type lexer struct {
	line string
	at   int
	fish bool // a backslash escapes within single quotes too
}

// stages returns the line's commands, and where its first here-document begins, or its length. Nothing is read after that.
func (l *lexer) stages() (all []stage, body int) {
	all = []stage{{}}
	var redirection string
	var document bool
	for l.at < len(l.line) {
		last := &all[len(all)-1]
		switch c := l.line[l.at]; {
		case c == '\n' && document:
			return all, l.at + 1
		case c == ' ' || c == '\t' || c == '\r':
			l.at++
		case strings.HasPrefix(l.line[l.at:], "\\\n"):
			l.at += 2
		case c == '<' || c == '>':
			redirection = l.run("<>&|")
			document = document || redirection == "<<"
		case strings.IndexByte("|&;\n", c) >= 0:
			if op := l.run(string(c)); len(last.words) > 0 {
				all = append(all, stage{piped: op == "|"})
			}
		default:
			w := l.word()
			w.after, redirection = redirection, ""
			last.words = append(last.words, w)
		}
	}
	return all, len(l.line)
}

// run takes as many of some characters as there are.
func (l *lexer) run(of string) string {
	start := l.at
	l.at = len(l.line) - len(strings.TrimLeft(l.line[start:], of))
	return l.line[start:l.at]
}

func (l *lexer) word() word {
	w := word{start: l.at}
	var value []byte
	var quote byte
	escapes := true
	for ; l.at < len(l.line); l.at++ {
		c := l.line[l.at]
		if quote == 0 && strings.IndexByte(" \t\r\n|&;<>", c) >= 0 {
			break
		}
		afterDollar := l.at > w.start && l.line[l.at-1] == '$'
		switch {
		case c == '\\' && escapes && l.at+1 < len(l.line):
			if l.at++; l.line[l.at] != '\n' {
				value = append(value, l.line[l.at])
			}
		case quote != 0 && c == quote:
			quote, escapes = 0, true
		case quote == 0 && (c == '"' || c == '\''):
			quote, escapes = c, c == '"' || l.fish || afterDollar
		case c == '`' && quote != '\'', c == '(' && (quote == 0 || quote == '"' && afterDollar):
			end := l.closing()
			w.inner = append(w.inner, l.line[l.at+1:end])
			end = min(end, len(l.line)-1)
			value, l.at = append(value, l.line[l.at:end+1]...), end
		default:
			value = append(value, c)
		}
	}
	w.end, w.value = l.at, string(value)
	return w
}

// closing returns where the bracket or backquote at hand is closed, or the line's length.
func (l *lexer) closing() int {
	var quote byte
	depth := 1
	if l.line[l.at] == '`' {
		quote, depth = '`', 0
	}
	for i := l.at + 1; i < len(l.line); i++ {
		switch c := l.line[i]; {
		case c == '\\' && (quote != '\'' || l.fish):
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == '(':
			depth++
		case c == ')':
			depth--
		}
		if depth == 0 && quote == 0 {
			return i
		}
	}
	return len(l.line)
}
