package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/leap-app/leap/agent/safety/place"
)

// drivers can press an approval's button.
const drivers = "xdotool osascript cliclick ydotool wtype xte xvkbd dotool wmctrl cua-driver automator pyautogui pynput"

// run judges a simple command.
func (c *classifier) run(argv []word) {
	c.depth++
	defer func() { c.depth-- }()
	if len(argv) == 0 || !c.spend(1) {
		return
	}
	part, outer, index := Part{Wrapped: c.part != nil}, c.part, len(c.Parts)
	for _, a := range argv {
		part.Words = append(part.Words, fill(a.text, unknown))
	}
	c.Parts, c.part = append(c.Parts, part), &part.Level
	name, args := c.program(argv[0]), argv[1:]
	switch {
	case name == "leap":
		c.person("it runs leap")
	case in(name, drivers):
		c.person(name + " can drive the screen, and so answer an approval")
	case len(args) == 1 && asksAbout(name, args[0].text), c.wrapper(name, args):
	case !c.forbidden(name, args) && (c.builtin(name, args) || c.reader(name, args) || c.query(name, args)):
	default:
		c.changer(name, args)
	}
	if c.printed = unknown; part.Level == ReadOnly {
		c.printed = c.prints(name, args)
	}
	if c.Parts[index], c.part = part, outer; outer != nil {
		*outer = max(*outer, part.Level)
	}
}

// program returns the name by which a program is known. One that only has a known name is not trusted to be that program.
func (c *classifier) program(w word) string {
	dir, base := filepath.Split(w.text)
	name := strings.ToLower(base)
	if !w.known() || w.glob {
		c.aside(Destructive, "which program it runs is not known until it runs")
		for _, guarded := range strings.Fields("leap " + drivers) {
			if matches(strings.ReplaceAll(fill(name, "*"), "**", "*"), guarded) && strings.Trim(name, holes) != "" {
				return guarded
			}
		}
	} else if name != base && w.text != "/usr/libexec/PlistBuddy" || dir != "" && !in(dir, "/bin/ /usr/bin/ /sbin/ /usr/sbin/ /usr/local/bin/ /opt/homebrew/bin/ /usr/local/go/bin/ /usr/libexec/") {
		if c.names(w); in(w.text, "./gradlew ./mvnw") || in(strings.TrimPrefix(dir, "./"), "node_modules/.bin/ .venv/bin/ venv/bin/") {
			c.raise(Routine, "it runs "+w.text)
		} else {
			c.raise(Unknown, "it runs "+w.text)
		}
		if strings.EqualFold(filepath.Base(place.Resolve(absolute(c.dir, w.text))), "leap") {
			return "leap"
		}
	}
	if rest, ok := strings.CutPrefix(name, "g"); ok && in(rest, "sed awk find grep rm dd ls cat sort date stat tar timeout xargs head tail du readlink shred env") {
		return rest
	}
	if strings.HasPrefix(name, "python") || strings.HasPrefix(name, "pip3") {
		return strings.TrimRight(name, "0123456789.")
	}
	return name
}

// wrapper judges a program that runs another, and reports whether it was one.
func (c *classifier) wrapper(name string, args []word) bool {
	valued, safe, skip := "", "", 0 // safe are the options that change nothing
	switch name {
	case "sh", "bash", "dash", "zsh", "ksh", "ash", "fish", "csh", "tcsh":
		c.shell(name, args)
		return true
	case "eval":
		c.aside(Unknown, "it uses eval")
		c.inline(join(args))
		return true
	case "trap":
		c.aside(Unknown, "it sets a trap")
		c.inline(first(args))
		return true
	case "env":
		c.env(args)
		return true
	case "xargs":
		c.xargs(args)
		return true
	case "find":
		c.find(args)
		return true
	case "watch":
		o, rest := leading(args, "-n --interval -q --equexit")
		if !o.only("-n --interval -d --differences -t -c --color -g -e") {
			c.raise(Unknown, "it gives watch an option that is not known")
			c.run(rest)
		}
		if slices.ContainsFunc(rest, func(w word) bool { return w.glob }) {
			c.aside(Destructive, "it would run the names of files as shell text")
		}
		c.sh(join(rest))
		return true
	case "su", "runuser", "script", "flock":
		c.raise(Destructive, "it runs a command through "+name)
		o := parse(args, "-c --command")
		for _, script := range o.values("-c --command") {
			c.sh(script.text)
		}
		_, rest := leading(args, "-c --command -u -w")
		c.run(after(rest, 1))
		return true
	case "sudo", "doas", "pkexec":
		c.raise(Destructive, "it runs as another user")
		valued = "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir --chroot"
	case "command":
		if o, _ := leading(args, ""); o.has("-v -V") && o.only("-v -V -p") {
			return true
		}
		safe = "-p"
	case "builtin":
	case "exec":
		valued = "-a"
	case "nohup", "setsid", "busybox", "unbuffer", "chronic":
		c.raise(Unknown, "it runs a command through "+name)
	case "time":
		valued, safe = "-f -o --format --output", "-p -l -v -h -f --format --verbose"
	case "nice":
		valued, safe = "-n --adjustment", "-n --adjustment -0 -1 -2 -3 -4 -5 -6 -7 -8 -9"
	case "ionice":
		valued, safe = "-c -n -p", "-c -n"
	case "stdbuf":
		valued, safe = "-i -o -e", "-i -o -e"
	case "timeout":
		valued, safe, skip = "-s -k --signal --kill-after", "-s -k -v --signal --kill-after --foreground --preserve-status", 1
	case "caffeinate":
		valued, safe = "-t -w", "-d -i -m -s -u -t -w"
	case "arch":
		for len(args) > 0 && in(args[0].text, "-arm64 -arm64e -x86_64") {
			args = args[1:]
		}
	case "chroot", "taskset", "chrt":
		c.raise(Unknown, "it runs a command through "+name)
		skip = 1
	default:
		return false
	}
	o, rest := leading(args, valued)
	if !o.only(safe) || skip > 0 && len(rest) > 0 && (rest[0].split || rest[0].glob || rest[0].open()) {
		c.raise(Unknown, "it gives "+name+" an option that is not known to be harmless")
		c.names(args[:len(args)-len(rest)]...)
	}
	c.perhaps(func() { c.run(c.environment(after(rest, skip), name == "sudo")) })
	return true
}

// environment judges the NAME=value words before a command, if a wrapper takes them, and returns the command.
func (c *classifier) environment(args []word, takes bool) []word {
	for takes && len(args) > 0 && strings.Contains(args[0].text, "=") {
		name, value, _ := strings.Cut(args[0].text, "=")
		if c.export(name, value); args[0].split || args[0].glob {
			c.aside(Destructive, "which program it runs is not known until it runs")
		}
		c.names(args[0])
		c.vars[name], args = unknown, args[1:]
	}
	return args
}

func (c *classifier) env(args []word) {
	o, rest := leading(args, "-u -C -S -P --unset --chdir --split-string")
	if !o.only("-i -u -0 -C --unset --chdir --ignore-environment --null") {
		c.raise(Destructive, "it gives env an option that is not known to be harmless")
	}
	c.apart(func() {
		for _, dir := range o.values("-C --chdir") {
			c.cd([]word{dir})
		}
		for _, line := range o.values("-S --split-string") {
			c.sh(line.text + " " + join(rest))
		}
		if first(rest) == "-" {
			rest = rest[1:]
		}
		c.run(c.environment(rest, true))
	})
}

// inline judges a script that is an argument.
func (c *classifier) inline(text string) {
	if c.spend(len(text) / 16) {
		c.script(fill(text, unknown))
	}
}

// sh judges a script that a program hands to sh.
func (c *classifier) sh(text string) { c.shell("sh", []word{{text: "-c"}, {text: text}}) }

// plain judges whether a script means the same to bash and to a plainer shell. Either may be sh.
func (c *classifier) plain(text string) {
	for _, bashism := range []string{"&>", "$'", "[[", "((", "$[", "function", "select"} {
		if strings.Contains(text, bashism) {
			c.raise(Unknown, "it gives sh a script that shells read differently")
		}
	}
}

func (c *classifier) shell(name string, args []word) {
	o, rest := leading(args, "-o -O --rcfile --init-file")
	if o.has("-n") && o.only("-n") && in(name, "sh bash dash") && !strings.HasPrefix(first(rest), "+") {
		c.reads(rest...)
		return
	}
	if !in(name, "sh bash dash") || !o.only("-c -e -u -x -o --norc --noprofile") || slices.ContainsFunc(o.values("-o"), func(w word) bool { return !in(w.text, "pipefail errexit nounset") }) {
		c.raise(Unknown, "it starts "+name+", which may read other scripts")
	}
	// The new shell has none of this one's own variables.
	vars, unsure := c.vars, c.unsure
	c.vars = map[string]string{}
	for variable := range vars {
		c.vars[variable] = unknown
	}
	defer func() { c.vars, c.unsure = vars, unsure }()
	script := c.input.text
	switch {
	case o.has("-c"):
		for i, a := range after(rest, 1) {
			if c.lists(a); i < 10 && !a.glob && !a.split {
				c.vars[string(rune('0'+i))] = a.text
			}
		}
		if script = first(rest); len(rest) > 0 && (rest[0].glob || strings.HasPrefix(script, "+")) {
			c.aside(Destructive, "what it runs is not known until it runs")
		}
	case len(rest) > 0 && !o.has("-s") && !strings.HasPrefix(first(rest), "/dev/") && first(rest) != "-":
		c.changer(name, args)
		return
	default:
		c.raise(Destructive, "it runs a script that comes from its input")
		c.input = word{text: unknown}
	}
	c.apart(func() {
		c.unsure = 0
		c.inline(script)
	})
	if name != "bash" {
		c.plain(script)
	}
}
