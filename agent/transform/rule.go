// Package transform learns, from examples, how one text is made from others, and applies what it learned.
//
// A rule is written as a chain of operations on the inputs $1, $2, …, joined by +:
//
//	$1.word(-1).upper() + ", " + $1.word(1)
//
// docs/transforms.md lists the operations.
package transform

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxValue is the most bytes that a rule reads from one input or makes.
const maxValue = 1 << 16

// A Rule makes one text from others. It is immutable. The zero Rule is written as "" and fits no input.
type Rule struct{ root *node }

// The forms of a node that are not operations.
const (
	formText   = `"`
	formNumber = "0"
	formInput  = "$"
	formConcat = "+"
)

// A node is an expression. Rules share nodes, so none is changed once made.
type node struct {
	op    string  // one of the forms, or the name of an operation
	text  string  // of formText and formNumber
	input int     // of formInput, from 0
	args  []*node // an operation's subject and then its arguments; the parts of formConcat
}

func text(s string) *node { return &node{op: formText, text: s} }
func number(n int) *node  { return &node{op: formNumber, text: strconv.Itoa(n)} }
func input(i int) *node   { return &node{op: formInput, input: i} }

func concat(parts []*node) *node {
	if len(parts) == 1 {
		return parts[0]
	}
	return &node{op: formConcat, args: parts}
}

func (n *node) call(op string, args ...*node) *node {
	return &node{op: op, args: append([]*node{n}, args...)}
}

func (n *node) literal() bool { return n.op == formText || n.op == formNumber }

// A misfit says why an operation does not fit its subject. It never quotes the subject, which may be private.
type misfit string

func (m misfit) Error() string { return string(m) }

const tooLong misfit = "the result is longer than 64 KB"

// A failure is a misfit and the operation that met it.
type failure struct {
	at  *node
	why error
}

func (f failure) Error() string {
	return fmt.Sprintf("cannot work out %s: %v", f.at.describe(nil), f.why)
}

// Apply makes the rule's text. When an input does not fit, the error says why, without quoting the input.
func (r Rule) Apply(in []string) (string, error) {
	if r.root == nil {
		return "", errors.New("the rule is empty")
	}
	for _, i := range r.Inputs() {
		if i >= len(in) {
			return "", fmt.Errorf("the rule uses value %d, but was given %d", i+1, len(in))
		}
		if len(in[i]) > maxValue {
			return "", fmt.Errorf("value %d is longer than 64 KB", i+1)
		}
	}
	return r.root.eval(in)
}

func (n *node) eval(in []string) (string, error) {
	switch n.op {
	case formText, formNumber:
		return n.text, nil
	case formInput:
		return in[n.input], nil
	case "else":
		if s, err := n.args[0].eval(in); err == nil {
			return s, nil
		}
		return n.args[1].eval(in)
	case "then":
		switch s, err := n.args[0].eval(in); {
		case err != nil:
			return "", err
		case s == yes:
			return n.args[1].eval(in)
		}
		return n.args[2].eval(in)
	}
	values := make([]string, len(n.args))
	for i, arg := range n.args {
		var err error
		if values[i], err = arg.eval(in); err != nil {
			return "", err
		}
	}
	s, err := "", error(nil)
	if n.op == formConcat {
		s, err = joined(values, "")
	} else {
		s, err = operation(n.op).run(values[0], values[1:])
	}
	if err == nil && len(s) > maxValue {
		err = tooLong
	}
	if err != nil {
		return "", failure{n, err}
	}
	return s, nil
}

// Inputs lists the inputs that the rule uses, from 0, in rising order.
func (r Rule) Inputs() []int {
	var used []int
	r.root.walk(func(n *node) {
		if n.op == formInput {
			used = append(used, n.input)
		}
	})
	slices.Sort(used)
	return slices.Compact(used)
}

func (n *node) walk(visit func(*node)) {
	if n == nil {
		return
	}
	visit(n)
	for _, arg := range n.args {
		arg.walk(visit)
	}
}

// String gives the one-line form that Parse reads.
func (r Rule) String() string {
	if r.root == nil {
		return ""
	}
	return r.root.String()
}

func (n *node) String() string {
	switch n.op {
	case formText:
		return strconv.Quote(n.text)
	case formNumber:
		return n.text
	case formInput:
		return "$" + strconv.Itoa(n.input+1)
	}
	args := make([]string, len(n.args))
	for i, arg := range n.args {
		args[i] = arg.String()
		if arg.op == formConcat && (i == 0 || n.op == formConcat) {
			args[i] = "(" + args[i] + ")"
		}
	}
	if n.op == formConcat {
		return strings.Join(args, " + ")
	}
	return args[0] + "." + n.op + "(" + strings.Join(args[1:], ", ") + ")"
}

// Describe says what the rule makes, in plain words. An input without a name is called "value N".
func (r Rule) Describe(names []string) string {
	if r.root == nil {
		return "nothing"
	}
	return r.root.describe(names)
}

func (n *node) describe(names []string) string {
	switch n.op {
	case formText:
		return quoted(n.text)
	case formNumber:
		return n.text
	case formInput:
		if n.input < len(names) && names[n.input] != "" {
			return names[n.input]
		}
		return "value " + strconv.Itoa(n.input+1)
	}
	args := make([]phrase, len(n.args))
	for i, arg := range n.args {
		args[i] = phrase{arg.describe(names), arg.text, arg.literal()}
		if arg.op == formConcat {
			args[i].words = "(" + args[i].words + ")"
		}
	}
	if n.op == formConcat {
		return list(args, ", then ")
	}
	return operation(n.op).say(args[0].words, args[1:])
}
