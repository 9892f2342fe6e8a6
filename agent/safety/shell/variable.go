package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/leap-app/leap/agent/safety/secret"
)

func (c *classifier) variable(name string) string {
	if value, ok := c.vars[name]; ok {
		return value
	}
	switch {
	case name == "HOME" && c.places.Home != "":
		return c.places.Home
	case name == "HOME":
		return "/home/" + tame
	case name == "PWD" && len(c.dirs) == 1:
		return c.dir
	case name == "PWD":
		return "."
	case in(name, "? # $ ! RANDOM LINENO SECONDS UID EUID PPID"):
		return number
	case in(name, "USER LOGNAME SHELL TMPDIR PATH GOPATH GOROOT GOBIN JAVA_HOME VIRTUAL_ENV CARGO_HOME HOSTNAME OSTYPE TERM LANG"):
		return tame
	}
	return unknown
}

// mentions judges the use of a variable's value.
func (c *classifier) mentions(name string) {
	if _, set := c.vars[name]; strings.HasPrefix(name, "LEAP_") {
		c.person("it names Leap's own files")
	} else if !set && secret.Named(name) {
		c.aside(Destructive, "it reads the credential in $"+name)
	}
}

func (c *classifier) parameter(p *syntax.ParamExp) string {
	if p.Param == nil {
		c.aside(Destructive, "it uses syntax that is not understood")
		return unknown
	}
	name := p.Param.Value
	c.mentions(name)
	value := c.variable(name)
	if p.Excl {
		c.aside(Destructive, "it reads a variable whose name is not known until it runs")
		value = unknown
	}
	if p.Index != nil {
		if w, ok := p.Index.(*syntax.Word); !ok || !in(w.Lit(), "@ *") {
			c.arithmetic(p.Index)
		}
		value = unknown
	}
	if p.Slice != nil {
		c.arithmetic(p.Slice.Offset)
		c.arithmetic(p.Slice.Length)
		value = unknown
	}
	if p.Repl != nil {
		c.text(p.Repl.Orig)
		c.text(p.Repl.With)
		value = unknown
	}
	if p.Exp != nil {
		other := c.text(p.Exp.Word)
		if p.Exp.Word != nil && strings.Contains(other, "$(") || strings.Contains(other, "`") { // within double quotes, single ones do not protect it
			c.aside(Destructive, "it may run the text of a default value")
		}
		switch p.Exp.Op {
		case syntax.OtherParamOps:
			c.aside(Destructive, "it may run the text of a variable")
			value = unknown
		case syntax.AssignUnset, syntax.AssignUnsetOrNull:
			c.assign(name, unknown)
			value = unknown
		case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		case syntax.DefaultUnset, syntax.DefaultUnsetOrNull:
			if name != "HOME" {
				c.names(word{text: other})
				value = unknown
			}
		default:
			value = unknown
		}
	}
	if p.Length {
		return number
	}
	return value
}

// assigned returns the value that an assignment gives.
func (c *classifier) assigned(a *syntax.Assign) string {
	value := c.text(a.Value)
	c.arithmetic(a.Index)
	if a.Array != nil {
		for _, e := range a.Array.Elems {
			c.arithmetic(e.Index)
			c.names(word{text: c.text(e.Value)})
		}
	}
	if a.Append || a.Index != nil || a.Array != nil {
		return unknown
	}
	c.names(word{text: value})
	return value
}

// assign sets a variable of the shell. One in capitals may be in the environment already, and so reach programs.
func (c *classifier) assign(name, value string) {
	if !syntax.ValidName(name) {
		c.aside(Destructive, "it sets a variable whose name is not plain")
	} else if steers(name) {
		c.aside(Destructive, "it sets "+name+", which can change what programs do")
	}
	if old, set := c.vars[name]; c.unsure > 0 && old != value {
		switch {
		case numeric(value) && (!set || numeric(old)):
			value = number
		case set || len(value) != 1 || value != tame && value != listed:
			value = unknown
		}
	}
	c.vars[name] = value
}

// steers reports whether a variable is known to change which programs run, or what they load.
func steers(name string) bool {
	if strings.HasPrefix(name, "npm_") || strings.HasSuffix(name, "_proxy") {
		return true
	}
	for prefix := range strings.FieldsSeq("LD_ DYLD_ GIT_ BASH LESS PYTHON NODE_ NPM_ PERL RUBY XDG_ LEAP_ SSH_ CARGO_ RUST CGO_ DOCKER_ KUBE HOMEBREW_ PIP_ GH_ JAVA_ _JAVA JDK_ MAN") {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return strings.HasSuffix(name, "PATH") && name != "FILEPATH" && name != "FILE_PATH" || strings.HasSuffix(name, "PAGER") || strings.HasSuffix(name, "_OPTIONS") || strings.HasSuffix(name, "_PROXY") ||
		in(name, "IFS ENV HOME PWD OLDPWD SHELL SHELLOPTS PS4 PROMPT_COMMAND EDITOR VISUAL BROWSER GLOBIGNORE EXECIGNORE POSIXLY_CORRECT ZDOTDIR TMPDIR CC CXX GOFLAGS GOROOT GOENV GOPROXY GOTOOLCHAIN GOCACHEPROG DEVELOPER_DIR RANDOM SRANDOM OPTIND HISTCMD SECONDS")
}

// export gives a variable to programs.
func (c *classifier) export(name, value string) {
	switch {
	case strings.HasPrefix(name, "LC_"), in(name, "LANG LANGUAGE TZ TERM NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE COLUMNS LINES CI IFS GOOS GOARCH CGO_ENABLED GO111MODULE NODE_ENV RUST_BACKTRACE RUST_LOG "+
		"PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE GIT_OPTIONAL_LOCKS GIT_TERMINAL_PROMPT HOMEBREW_NO_AUTO_UPDATE"):
	case in(name, "PAGER GIT_PAGER MANPAGER GH_PAGER") && (value == "cat" || value == ""):
	case steers(name):
		c.aside(Destructive, "it sets "+name+", which can change what programs do")
	default:
		c.aside(Unknown, "it sets "+name+" for a program")
	}
}

func (c *classifier) declare(d *syntax.DeclClause) {
	exports := d.Variant.Value == "export"
	for _, a := range d.Args {
		value := c.assigned(a)
		switch {
		case a.Name == nil:
			if !in(value, "-r -a") && (value != "-p" || len(d.Args) > 1) {
				c.aside(Destructive, "it declares a variable in a way that is not understood")
			}
		case exports && a.Name.Value != "IFS":
			c.export(a.Name.Value, value)
			c.vars[a.Name.Value] = unknown
		default:
			c.perhaps(func() { c.assign(a.Name.Value, unknown) })
		}
	}
}

// arithmetic judges an expression. Bash evaluates the text of each variable in it, which can run commands.
func (c *classifier) arithmetic(x syntax.ArithmExpr) {
	switch x := x.(type) {
	case *syntax.BinaryArithm:
		if w, ok := x.X.(*syntax.Word); ok && x.Op == syntax.Assgn {
			c.perhaps(func() { c.assign(w.Lit(), number) })
		} else {
			c.arithmetic(x.X)
		}
		c.arithmetic(x.Y)
	case *syntax.UnaryArithm:
		c.arithmetic(x.X)
	case *syntax.ParenArithm:
		c.arithmetic(x.X)
	case *syntax.Word:
		text := c.text(x)
		if syntax.ValidName(text) {
			if value, set := c.vars[text]; (!set && !in(text, "_ REPLY OPTARG MAPFILE") || set && numeric(value)) && (!steers(text) || text == "RANDOM") {
				c.vars[text] = number
				return
			}
		} else if numeric(text) || text[0] >= '0' && text[0] <= '9' && strings.Trim(text, "0123456789abcdefABCDEFx#") == "" {
			return
		}
		c.aside(Destructive, "it computes with text that could hide a command")
	}
}

func (c *classifier) test(x syntax.TestExpr) {
	switch x := x.(type) {
	case *syntax.BinaryTest:
		for _, side := range []syntax.TestExpr{x.X, x.Y} {
			if w, ok := side.(*syntax.Word); ok && in(x.Op.String(), "-eq -ne -lt -le -gt -ge") {
				c.arithmetic(w)
			} else {
				c.test(side)
			}
		}
		c.vars["BASH_REMATCH"] = unknown
	case *syntax.UnaryTest:
		if w, ok := x.X.(*syntax.Word); ok && in(x.Op.String(), "-v -R") && !syntax.ValidName(w.Lit()) {
			c.aside(Destructive, "it tests a variable whose name is not plain")
		}
		c.test(x.X)
	case *syntax.ParenTest:
		c.test(x.X)
	case *syntax.Word:
		c.names(word{text: c.text(x)})
	}
}
