package transform

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// The limits of a rule.
const (
	maxRule   = 1 << 14 // bytes of its text
	maxDepth  = 32      // operations and brackets inside one another
	maxInputs = 256
)

// Parse reads the form that String gives. It refuses a rule of more than 16 KB or nested more than 32 deep.
func Parse(rule string) (Rule, error) {
	if len(rule) > maxRule {
		return Rule{}, errors.New("the rule is longer than 16 KB")
	}
	p := parser{rest: rule}
	root, err := p.concat(0)
	switch p.skip(); {
	case err == nil && p.rest != "":
		err = errors.New("expected + or the end of the rule")
	case err == nil && root.depth() > maxDepth:
		err = tooDeep
	}
	if err != nil {
		return Rule{}, fmt.Errorf("at character %d of the rule: %w", utf8.RuneCountInString(rule[:len(rule)-len(p.rest)])+1, err)
	}
	return Rule{root}, nil
}

const tooDeep misfit = "it is nested more than 32 deep"

func (n *node) depth() int {
	deepest := 0
	for _, arg := range n.args {
		deepest = max(deepest, arg.depth()+1)
	}
	return deepest
}

type parser struct{ rest string }

func (p *parser) skip() { p.rest = strings.TrimLeft(p.rest, " \t\r\n") }

func (p *parser) take(mark string) (ok bool) {
	p.skip()
	p.rest, ok = strings.CutPrefix(p.rest, mark)
	return ok
}

func (p *parser) span(in func(rune) bool) string {
	s := p.rest
	p.rest = strings.TrimLeftFunc(s, in)
	return s[:len(s)-len(p.rest)]
}

func (p *parser) concat(depth int) (*node, error) {
	if depth > maxDepth {
		return nil, tooDeep
	}
	var parts []*node
	for more := true; more; more = p.take("+") {
		n, err := p.value(depth)
		for err == nil && p.take(".") {
			n, err = p.call(n, depth)
		}
		if err != nil {
			return nil, err
		}
		parts = append(parts, n)
	}
	return concat(parts), nil
}

func (p *parser) value(depth int) (*node, error) {
	switch {
	case p.take("$"):
		i, err := strconv.Atoi(p.span(isDigit))
		if err != nil || i < 1 || i > maxInputs {
			return nil, fmt.Errorf("an input is written $1 to $%d", maxInputs)
		}
		return input(i - 1), nil
	case p.take("("):
		n, err := p.concat(depth + 1)
		if err == nil && !p.take(")") {
			err = errors.New("expected )")
		}
		return n, err
	case strings.HasPrefix(p.rest, `"`):
		q, err := strconv.QuotedPrefix(p.rest)
		if err != nil {
			return nil, errors.New(`this text has no closing quote, or a \ that should be written \\`)
		}
		p.rest = p.rest[len(q):]
		s, err := strconv.Unquote(q)
		return text(s), err
	}
	n, err := strconv.Atoi(p.span(func(r rune) bool { return r == '-' || isDigit(r) }))
	if err != nil {
		return nil, errors.New("expected an input such as $1, a text in double quotes or a whole number")
	}
	return number(n), nil
}

func (p *parser) call(subject *node, depth int) (*node, error) {
	p.skip()
	name := p.span(isLetter)
	op := operation(name)
	if op.say == nil {
		return nil, fmt.Errorf("there is no operation %.40q", name)
	}
	if !p.take("(") {
		return nil, fmt.Errorf("expected ( after %s", name)
	}
	var args []*node
	for !p.take(")") {
		if len(args) > 0 && !p.take(",") {
			return nil, errors.New("expected a comma or )")
		}
		arg, err := p.concat(depth + 1)
		if err != nil {
			return nil, err
		}
		args = append(args, arg)
	}
	if err := op.check(args); err != nil {
		return nil, fmt.Errorf("%s(%s): %w", name, op.takes, err)
	}
	if name == "then" && condition(subject.op).say == nil {
		return nil, errors.New("then must follow has, starts, ends, is or holds")
	}
	return subject.call(name, args...), nil
}

// check refuses arguments that could fit no input.
func (op operator) check(args []*node) error {
	var params []string
	if op.takes != "" {
		params = strings.Split(op.takes, ", ")
	}
	if op.repeat > 0 {
		params = params[:len(params)-1] // the ellipsis
		for len(params) < len(args) {
			params = append(params, params[len(params)-op.repeat:]...)
		}
	}
	if len(args) != len(params) {
		return fmt.Errorf("it cannot take %d arguments", len(args))
	}
	for i, arg := range args {
		if err := checkArgument(params[i], arg); err != nil {
			return fmt.Errorf("%s %w", params[i], err)
		}
	}
	return nil
}

func checkArgument(param string, arg *node) error {
	ok, want := true, ""
	switch s := arg.text; param {
	case "n", "first", "last":
		ok, want = !arg.literal() || arg.op == formNumber && s != "0", "counts from 1, or back from -1"
	case "mark", "old":
		ok, want = !arg.literal() || s != "", "cannot be empty"
	case "width":
		ok, want = arg.op == formNumber && whole(s) > 0 && whole(s) <= 256, "is a number from 1 to 256"
	case "places":
		ok, want = arg.op == formNumber && whole(s) >= -12 && whole(s) <= 12, "is a number from -12 to 12"
	case "year":
		ok, want = arg.op == formNumber && whole(s) >= 1000 && whole(s) <= 9900, "is a year such as 1970"
	case "fill":
		ok, want = utf8.RuneCountInString(s) == 1, "is one character"
	case "kind":
		ok, want = kindNamed(s).noun != "", "is one of "+strings.Join(kinds(), ", ")
	case "order":
		ok, want = s == evident || s == dayFirst || s == monthFirst || s == yearFirst, "is one of "+evident+", "+dayFirst+", "+monthFirst+", "+yearFirst
	case "layout":
		_, err := sampleMoment().write(s)
		ok, want = s != "" && err == nil, `is like "YYYY-MM-DD HH:mm", with other letters in [brackets]`
	case "point":
		ok, want = s == "." || s == ",", `is "." or ","`
	case "style":
		_, ok = readStyle(s)
		want = `is like "0", "0.00", "0.*" or "#,##0.00"`
	case "pattern":
		ok, want = strings.Contains(s, "#"), "has a # for each digit"
	}
	if !ok {
		return errors.New(want)
	}
	return nil
}
