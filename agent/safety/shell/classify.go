package shell

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/leap-app/leap/agent/safety/place"
)

const (
	maxLength  = 64 << 10
	maxNesting = 32    // of statements, substitutions and wrappers together
	maxOpen    = 200   // of brackets, which is checked before parsing
	maxWork    = 20000 // statements, words and files that globs look at
)

// classifier walks one command.
type classifier struct {
	Verdict
	places place.Map
	part   *Level // of the Part that is being judged, if any

	dir     string   // where the command is if every cd has worked
	dirs    []string // everywhere it may be
	vars    map[string]string
	input   word // what is piped in
	piped   bool
	printed string // by the last simple command
	unsure  int    // how many constructs around this point may skip or isolate it

	blind   bool       // something reads files that a listing names
	reached place.Kind // the most protected thing that a listing could name

	depth, work int
}

// Classify judges a command that would run in dir. It looks at the disk only to follow links and globs.
func Classify(command, dir string, places place.Map) Verdict {
	dir = cmp.Or(dir, "/"+tame)
	c := &classifier{places: places, dir: dir, dirs: []string{dir}, vars: map[string]string{}, input: word{text: unknown}}
	c.Reason = "it only reads"
	c.script(command)
	if c.blind {
		c.protect(c.reached, "what it lists")
	}
	return c.Verdict
}

// raise notes a finding. The first of the worst gives the reason.
func (c *classifier) raise(level Level, reason string) {
	if level > c.Level {
		c.Level, c.Reason = level, show(reason)
	}
	if c.part != nil {
		*c.part = max(*c.part, level)
	} else {
		c.Rest = max(c.Rest, level)
	}
}

// aside is raise for what no rule about a command's first words may allow.
func (c *classifier) aside(level Level, reason string) {
	c.raise(level, reason)
	c.Rest = max(c.Rest, level)
}

func (c *classifier) person(reason string) {
	c.aside(Destructive, reason)
	c.InPerson = cmp.Or(c.InPerson, show(reason))
}

// spend reports whether there is time left for some more work.
func (c *classifier) spend(work int) bool {
	if c.work += work; c.work > maxWork || c.depth > maxNesting {
		c.person("it is too large or too deeply nested to be understood")
		return false
	}
	return true
}

// script judges the text of a script. Like a shell, it takes the statements that come before a syntax error.
func (c *classifier) script(text string) {
	if len(text) > maxLength || openBrackets(text) > maxOpen {
		c.person("it is too large or too deeply nested to be understood")
		return
	}
	if strings.ContainsAny(text, "\r"+holes) {
		c.aside(Destructive, "part of it is not known until it runs")
	}
	var stmts []*syntax.Stmt // a here-document is filled in only after its statement has been given
	failed := false
	for s, err := range syntax.NewParser(syntax.KeepComments(true)).StmtsSeq(strings.NewReader(strings.ReplaceAll(text, unknown, "${unknown}"))) {
		if failed = failed || err != nil; !failed {
			stmts = append(stmts, s)
		}
	}
	c.stmts(stmts)
	if failed {
		c.person("it cannot be parsed as a shell command")
	}
}

func openBrackets(text string) (most int) {
	open := 0
	for i := range len(text) {
		switch text[i] {
		case '(', '{', '[':
			open++
		case ')', '}', ']':
			open = max(0, open-1)
		}
		most = max(most, open)
	}
	return most
}

func (c *classifier) stmts(list []*syntax.Stmt) {
	for _, s := range list {
		c.stmt(s)
	}
}

// perhaps judges what may not run at all.
func (c *classifier) perhaps(judge func()) {
	c.unsure++
	judge()
	c.unsure--
}

// apart judges what runs in a shell of its own.
func (c *classifier) apart(judge func()) {
	dir := c.dir
	c.perhaps(judge)
	c.dir = dir
}

// again judges a loop until a round teaches nothing new.
func (c *classifier) again(judge func()) {
	for round := 0; c.spend(1); round++ {
		vars, dirs := maps.Clone(c.vars), len(c.dirs)
		c.perhaps(judge)
		if maps.Equal(vars, c.vars) && (dirs == len(c.dirs) || round > 0) {
			return
		}
	}
}

func (c *classifier) stmt(s *syntax.Stmt) {
	c.depth++
	input, piped := c.input, c.piped
	defer func() { c.depth, c.input, c.piped = c.depth-1, input, piped }()
	if !c.spend(1) {
		return
	}
	for _, r := range s.Redirs {
		c.redirect(r)
	}
	if s.Background {
		c.apart(func() { c.compound(s.Cmd) })
	} else {
		c.compound(s.Cmd)
	}
}

func (c *classifier) compound(cmd syntax.Command) {
	switch cmd := cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		c.call(cmd)
	case *syntax.BinaryCmd:
		c.binary(cmd)
	case *syntax.Block:
		c.stmts(cmd.Stmts)
	case *syntax.Subshell:
		c.apart(func() { c.stmts(cmd.Stmts) })
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			c.stmt(cmd.Stmt)
		}
	case *syntax.IfClause:
		for ; cmd != nil; cmd = cmd.Else {
			c.perhaps(func() { c.stmts(cmd.Cond); c.stmts(cmd.Then) })
		}
	case *syntax.WhileClause:
		c.again(func() { c.stmts(cmd.Cond); c.stmts(cmd.Do) })
	case *syntax.ForClause:
		c.forLoop(cmd)
	case *syntax.CaseClause:
		c.text(cmd.Word)
		for _, item := range cmd.Items {
			for _, pattern := range item.Patterns {
				c.text(pattern)
			}
			c.perhaps(func() { c.stmts(item.Stmts) })
		}
	case *syntax.TestClause:
		c.test(cmd.X)
	case *syntax.ArithmCmd:
		c.arithmetic(cmd.X)
	case *syntax.DeclClause:
		c.declare(cmd)
	case *syntax.FuncDecl:
		c.function(cmd)
	case *syntax.CoprocClause:
		c.aside(Unknown, "it starts a coprocess")
		c.apart(func() { c.stmt(cmd.Stmt) })
	case *syntax.LetClause:
		c.aside(Unknown, "it uses let")
		for _, x := range cmd.Exprs {
			c.arithmetic(x)
		}
	default:
		c.person("it uses syntax that is not understood")
	}
}

func (c *classifier) binary(cmd *syntax.BinaryCmd) {
	c.depth-- // a chain is long, not deep
	defer func() { c.depth++ }()
	if cmd.Op == syntax.AndStmt || cmd.Op == syntax.OrStmt {
		c.stmt(cmd.X)
		if cmd.Op == syntax.OrStmt {
			c.apart(func() { c.stmt(cmd.Y) })
		} else {
			c.perhaps(func() { c.stmt(cmd.Y) })
		}
		return
	}
	c.apart(func() { c.stmt(cmd.X) })
	c.input, c.piped = word{text: c.output(cmd.X)}, true
	c.apart(func() { c.stmt(cmd.Y) })
}

func (c *classifier) forLoop(loop *syntax.ForClause) {
	switch head := loop.Loop.(type) {
	case *syntax.CStyleLoop:
		c.arithmetic(head.Init)
		c.again(func() { c.arithmetic(head.Cond); c.stmts(loop.Do); c.arithmetic(head.Post) })
	case *syntax.WordIter:
		name, items := head.Name.Value, c.words(head.Items)
		if len(items) == 0 || loop.Select {
			items = append(items, word{text: unknown})
		}
		c.assign(name, unknown)
		var values []string
		for _, item := range items {
			c.lists(item)
			if item.glob && !item.open() {
				item.text = tame
			} else if len(items) > 8 && numeric(item.text) {
				item.text = number
			}
			values = append(values, item.text)
		}
		c.again(func() {
			for _, value := range slices.Compact(values) {
				c.vars[name] = value
				c.stmts(loop.Do)
			}
			c.vars[name] = unknown
		})
	}
}

func (c *classifier) function(f *syntax.FuncDecl) {
	c.aside(Unknown, "it defines a function")
	calls, forks := 0, false
	syntax.Walk(f.Body, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.CallExpr:
			if len(n.Args) > 0 && f.Name != nil && n.Args[0].Lit() == f.Name.Value {
				calls++
			}
		case *syntax.Stmt:
			forks = forks || n.Background
		case *syntax.BinaryCmd:
			forks = forks || n.Op == syntax.Pipe
		}
		return true
	})
	if calls > 1 && forks {
		c.raise(Forbidden, "it is a fork bomb")
	}
	c.apart(func() { c.stmt(f.Body) })
}

func (c *classifier) call(call *syntax.CallExpr) {
	args := c.words(call.Args)
	for _, a := range call.Assigns {
		if len(args) > 0 && a.Name != nil {
			c.export(a.Name.Value, c.assigned(a))
			c.vars[a.Name.Value] = unknown
		} else if a.Name != nil {
			c.assign(a.Name.Value, c.assigned(a))
		}
	}
	c.printed = unknown
	c.run(args)
}

func (c *classifier) redirect(r *syntax.Redirect) {
	if r.N != nil && !numeric(r.N.Value) {
		c.aside(Unknown, "it keeps a file open in a variable")
	}
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		c.input = word{text: c.document(r.Hdoc)}
		return
	case syntax.WordHdoc:
		c.input = word{text: c.text(r.Word)}
		return
	}
	for _, w := range c.words([]*syntax.Word{r.Word}) {
		switch {
		case (r.Op == syntax.DplOut || r.Op == syntax.DplIn) && strings.Trim(w.text, "0123456789-") == "":
		case r.Op == syntax.RdrIn:
			c.reads(w)
			c.input, c.piped = word{text: unknown}, false
		default:
			c.writes(w, r.Op == syntax.AppOut || r.Op == syntax.AppAll)
		}
	}
}
