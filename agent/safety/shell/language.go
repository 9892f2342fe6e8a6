package shell

import (
	"slices"
	"strings"
)

// programs returns the scripts of sed or awk and the files that they read, if the scripts are known.
func programs(o options, inline string) (script string, files []word, ok bool) {
	scripts, files := o.values(inline), o.operands
	if len(scripts) == 0 && len(files) > 0 {
		scripts, files = files[:1], files[1:]
	}
	for _, s := range scripts {
		if s.glob || strings.ContainsAny(s.text, unknown+listed+tame) {
			return "", nil, false
		}
		script += strings.ReplaceAll(s.text, number, "1") + "\n"
	}
	return script, files, true
}

func (c *classifier) sed(args []word) bool {
	o := parse(args, "-e --expression")
	script, files, ok := programs(o, "-e --expression")
	if !ok || !o.only("-n -e -E -r -s -u -z --expression --quiet --silent --regexp-extended --null-data --posix") || !sedReads(script) {
		return false
	}
	// The sed of a Mac takes its first operand for the script if no -e comes before it.
	if lead, _ := leading(args, "-e --expression"); o.has("-e --expression") && !lead.has("-e --expression") {
		return false
	}
	c.reads(files...)
	return true
}

// delimited returns what follows the first unescaped delimiter. It fails where one sed would see that within brackets and another not.
func delimited(text string, delimiter byte, pattern bool) (rest string, ok bool) {
	for i := 0; i < len(text) && text[i] != '\n'; i++ {
		switch {
		case text[i] == delimiter:
			return text[i+1:], true
		case text[i] == '\\':
			i++
		case text[i] == '[' && pattern:
			end := bracketEnd(text, i)
			if end < 0 {
				return "", false
			}
			i = end
		}
	}
	return "", false
}

// bracketEnd returns where the bracket expression that starts at i ends, or -1.
func bracketEnd(text string, i int) int {
	i++
	if strings.HasPrefix(text[i:], "^") {
		i++
	}
	if strings.HasPrefix(text[i:], "]") {
		i++
	}
	for ; i < len(text) && text[i] != '\n'; i++ {
		if text[i] == ']' {
			return i
		} else if text[i] == '[' && i+1 < len(text) && strings.IndexByte(":.=", text[i+1]) >= 0 {
			end := strings.Index(text[i+2:], text[i+1:i+2]+"]")
			if end < 0 {
				return -1
			}
			i += end + 3
		}
	}
	return -1
}

// sedReads reports whether every command of a sed script only changes what sed prints.
func sedReads(script string) bool {
	for ok := true; ok; {
		if script = strings.TrimLeft(script, " \t\n;{}!0123456789,$~+"); script == "" {
			return true
		}
		command := script[0]
		script = script[1:]
		switch command {
		case '/':
			script, ok = delimited(script, '/', true)
			script = strings.TrimLeft(script, "IM")
		case '\\':
			if ok = script != ""; ok {
				script, ok = delimited(script[1:], script[0], true)
			}
		case 's', 'y':
			if script == "" || script[0] > '~' || strings.IndexByte("\\\n[", script[0]) >= 0 {
				return false
			}
			delimiter := script[0]
			if script, ok = delimited(script[1:], delimiter, command == 's'); ok {
				script, ok = delimited(script, delimiter, false)
			}
			script = strings.TrimLeft(script, "gpiImM0123456789 \t")
			ok = ok && (script == "" || strings.IndexByte(";\n}", script[0]) >= 0)
		case ':', 'b', 't', 'T':
			script = strings.TrimLeft(strings.TrimLeft(script, " "), "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789")
			ok = script == "" || strings.IndexByte(";\n}", script[0]) >= 0
		case 'a', 'i', 'c', '#':
			_, script, _ = strings.Cut(script, "\n")
		default:
			ok = strings.IndexByte("pPdDnNgGhHxlqQz=F", command) >= 0
		}
	}
	return false
}

func (c *classifier) awk(args []word) bool {
	o, rest := leading(args, "-F -v")
	script, files, ok := programs(options{operands: rest}, "")
	if !ok || !o.only("-F -v") || !awkReads(script) || slices.ContainsFunc(files, func(w word) bool { return strings.HasPrefix(w.text, "/inet") }) {
		return false
	}
	c.reads(files...)
	return true
}

// awkReads reports whether an awk program runs no command and opens no file of its own choosing.
func awkReads(program string) bool {
	program = strings.ReplaceAll(program, "\\\n", "")
	for _, name := range []string{"system", "getline", "ARGV", "ENVIRON", "SYMTAB", "extension", "@load", "@include"} {
		if strings.Contains(program, name) {
			return false
		}
	}
	printing, depth, last := false, 0, byte(';')
	for i := 0; i < len(program); i++ {
		ch := program[i]
		switch {
		case ch == '"', ch == '/' && strings.IndexByte(";{}(,~!&|=\n", last) >= 0:
			rest, ok := delimited(program[i+1:], ch, false)
			if other, _ := delimited(program[i+1:], ch, ch == '/'); !ok || other != rest { // awks differ about a slash in brackets
				return !strings.ContainsAny(program[i:], ">|@")
			}
			i, ch = len(program)-len(rest)-1, '"'
		case ch == '/' && strings.Count(program[i:], "/") > 1, ch == '#': // it may divide, or begin a pattern
			return !strings.ContainsAny(program[i:], ">|@")
		case ch == '|' && strings.HasPrefix(program[i:], "||"):
			i++
		case ch == '|', ch == '@', ch == '>' && printing && depth <= 0:
			return false
		case ch == '(':
			depth++
		case ch == ')':
			depth--
		case ch == ';', ch == '}':
			printing = false
		case strings.HasPrefix(program[i:], "print"):
			printing, depth = true, 0
		}
		if ch != ' ' && ch != '\t' {
			last = ch
		}
	}
	return true
}
