package shell

import (
	"path/filepath"
	"slices"
	"strings"
)

// replaced returns a command with a file's name in place of a marker.
func replaced(argv []word, marker, with string) []word {
	argv = slices.Clone(argv)
	for i := range argv {
		argv[i].text = strings.ReplaceAll(argv[i].text, marker, with)
	}
	return argv
}

func (c *classifier) xargs(args []word) {
	const valued = "-I -J -n -L -P -s -d -E -a -R -S --max-args --max-procs --max-chars --delimiter --arg-file"
	o, rest := leading(args, valued)
	if !o.only("-I -J -n -L -P -s -d -0 -r -t -x --max-args --max-procs --max-chars --delimiter --null --no-run-if-empty --verbose") {
		c.raise(Unknown, "it gives xargs an option that is not known to be harmless")
	}
	input := c.input.text
	if len(input) != 1 || !strings.Contains(holes, input) {
		if strings.Count(input, " ") < 16 && len(rest) > 0 { // what echo gave it may be enough to deny it
			argv := slices.Clone(rest)
			for field := range strings.FieldsSeq(input) {
				argv = append(argv, word{text: field})
			}
			c.forbidden(filepath.Base(argv[0].text), argv[1:])
			c.names(argv[len(rest):]...)
		}
		input = unknown
	}
	if markers := o.values("-I -J"); len(markers) > 0 {
		for _, marker := range markers {
			if rest = replaced(rest, marker.text, input); !marker.known() || marker.text == "" {
				c.aside(Destructive, "what it runs is not known until it runs")
				break
			}
		}
	}
	if len(rest) > 0 && !o.has("-I") || o.has("-n -L") && len(rest) > 0 {
		rest = append(slices.Clone(rest), word{text: input, split: true})
	}
	c.input, c.piped = word{text: unknown}, false
	c.apart(func() { c.run(rest) })
}

func (c *classifier) find(args []word) {
	for len(args) > 0 && in(args[0].text, "-H -L -P -E -X -x -s -d") {
		args = args[1:]
	}
	n := slices.IndexFunc(args, func(a word) bool { return strings.HasPrefix(a.text, "-") || in(a.text, "( !") })
	if n < 0 {
		n = len(args)
	}
	roots, narrowed, deletes := args[:n], false, false
	if n == 0 {
		roots = []word{{text: "."}}
	}
	c.lists(roots...)
	for i := 0; i < len(args); i++ {
		switch a := args[i]; {
		case a.open():
			c.raise(Destructive, "what it tells find to do is not known until it runs")
		case in(a.text, "-name -iname -path -ipath -regex -iregex -wholename -newer -mtime -mmin -atime -ctime -size -user -perm") && i+1 < len(args) && !args[i+1].split && !args[i+1].dash:
			i++
			narrowed = narrowed || args[i].text != "*"
			c.reached = max(c.reached, c.places.Named("/"+strings.Trim(args[i].text, "*")), c.places.Named("/x"+strings.Trim(args[i].text, "*")))
		case a.text == "-empty":
			narrowed = true
		case a.text == "-delete":
			deletes = true
			c.raise(Destructive, "it deletes files")
		case in(a.text, "-fprint -fprint0 -fprintf -fls -files0-from -f"):
			c.raise(Destructive, "it makes find use the file "+first(after(args, i+1)))
			c.names(after(args, i+1)...)
		case in(a.text, "-exec -execdir -ok -okdir"):
			end := i + 1
			for end < len(args) && args[end].text != ";" && (args[end].text != "+" || args[end-1].text != "{}") {
				if args[end].open() || args[end].glob {
					c.raise(Unknown, "what it tells find to do is not known until it runs")
				}
				end++
			}
			argv := replaced(args[i+1:end], "{}", tame)
			if end < len(args) && args[end].text == "+" && len(argv) > 0 {
				argv[len(argv)-1].split = true
			}
			deletes = deletes || in(filepath.Base(first(argv)), "rm shred unlink")
			c.apart(func() {
				if strings.HasSuffix(a.text, "dir") {
					c.cd([]word{{text: tame}})
				}
				c.run(argv)
			})
			i = end
		}
	}
	if deletes && !narrowed && slices.ContainsFunc(roots, c.vital) {
		c.raise(Forbidden, "it wipes the system or a home folder")
	}
	if deletes {
		c.searches(roots...)
	}
}
