package code

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/leap-app/leap/agent/tools"
)

// reportSize is how much of a runner's or linter's output a result holds.
const reportSize = 8000

// A tally counts tests from a runner's output. A pass needs both exit code 0 and a count.
type tally struct {
	command                 string
	passed, failed, skipped int
	counted                 bool // the output said how many tests ran, if only that none did
	partial                 []byte
	report                  excerpt

	// summary and figure read the totals of pytest, cargo, jest, vitest, mocha and node.
	summary, figure *regexp.Regexp
	ran             int // what unittest's last "Ran" line said

	// For go test -json only: what has not ended yet, by package and test.
	open map[[2]string]*goTest
}

type goTest struct {
	output excerpt
	parent bool // it has subtests
	passed int  // of a package
	idle   bool // the package says that the filter matched no test
}

func newTally(command string, goEvents bool) *tally {
	t := &tally{
		command: command, report: excerpt{limit: reportSize},
		summary: regexp.MustCompile(`^(=+ )?(\d+ \w+(, )?|no tests ran)+ in [\d.]+s|^test result: |^Tests:? +\d|^\d+ (passing|failing|pending)( \(|$)|^[#ℹ] (pass|fail|skipped) \d+$`),
		figure:  regexp.MustCompile(`(\d+) (pass|fail|error|skip|ignored|pending)|(pass|fail|error|skip)\w*[ =](\d+)(?:$|[,)])`),
	}
	if goEvents {
		t.open = map[[2]string]*goTest{}
	}
	return t
}

func (t *tally) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		if t.partial = append(t.partial, piece...); piece[len(piece)-1] == '\n' || len(t.partial) > 1<<20 {
			t.flush()
		}
	}
	return len(p), nil
}

func (t *tally) flush() {
	if t.open == nil || !t.event(t.partial) {
		line := plain(string(t.partial))
		t.count(strings.TrimSpace(line))
		if !strings.HasSuffix(line, " ... ok\n") {
			fmt.Fprint(&t.report, line)
		}
	}
	t.partial = t.partial[:0]
}

func (t *tally) count(line string) {
	unittest := t.ran > 0 && (strings.HasPrefix(line, "OK") || strings.HasPrefix(line, "FAILED"))
	if rest, ok := strings.CutPrefix(line, "Ran "); ok && strings.Contains(rest, " test") && strings.Contains(rest, " in ") {
		number, _, _ := strings.Cut(rest, " ")
		t.ran, _ = strconv.Atoi(number)
		t.counted = true
	}
	if !unittest && !t.summary.MatchString(line) {
		return
	}
	t.counted = true
	others := 0
	for _, m := range t.figure.FindAllStringSubmatch(strings.ReplaceAll(line, "expected failures", "skipped"), -1) {
		n, _ := strconv.Atoi(m[1] + m[4])
		switch others += n; m[2] + m[3] {
		case "pass":
			t.passed += n
		case "fail", "error":
			t.failed += n
		default:
			t.skipped += n
		}
	}
	if unittest {
		t.passed, t.ran = t.passed+max(t.ran-others, 0), 0
	}
}

// event takes a line of go test -json, and reports whether it was one. A test with subtests counts through them, unless it is the first to fail.
func (t *tally) event(line []byte) bool {
	var e struct{ Action, Package, Test, Output string }
	if json.Unmarshal(line, &e) != nil || e.Action == "" {
		return false
	}
	if strings.HasPrefix(e.Action, "build-") {
		fmt.Fprint(&t.report, e.Output)
		return true
	}
	t.counted = true
	at := func(test string) *goTest {
		key := [2]string{e.Package, test}
		t.open[key] = cmp.Or(t.open[key], &goTest{output: excerpt{limit: reportSize / 3}})
		return t.open[key]
	}
	test := at(e.Test)
	switch e.Action {
	case "run":
		for i, c := range e.Test {
			if above := t.open[[2]string{e.Package, e.Test[:i]}]; c == '/' && above != nil {
				above.parent = true
			}
		}
		return true
	case "output":
		test.idle = test.idle || strings.HasSuffix(e.Output, "[no tests to run]\n")
		if !strings.HasPrefix(e.Output, "=== ") && e.Output != "FAIL\n" {
			fmt.Fprint(&test.output, e.Output)
		}
		return true
	case "pass", "fail", "skip":
	default:
		return true
	}
	if delete(t.open, [2]string{e.Package, e.Test}); e.Action == "fail" {
		fmt.Fprint(&t.report, test.output.String())
	}
	switch {
	case e.Test == "" && !test.idle:
		t.passed += test.passed
	case e.Test == "":
	case e.Action == "fail" && (!test.parent || t.failed == 0):
		t.failed++
	case e.Action == "skip":
		t.skipped++
	case e.Action == "pass" && !test.parent:
		at("").passed++
	}
	return true
}

func (t *tally) verdict(end ending) tools.Result {
	t.flush()
	for _, key := range slices.SortedFunc(maps.Keys(t.open), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		fmt.Fprintf(&t.report, "Did not finish: %s %s\n%s", key[0], key[1], t.open[key].output.String())
	}
	counts := fmt.Sprintf("%d passed, %d failed, %d skipped", t.passed, t.failed, t.skipped)
	verdict := "FAILED"
	switch {
	case t.failed > 0 || !end.ok && t.passed > 0:
		verdict += ": " + counts
	case !end.ok && (!t.counted || t.open != nil || !strings.HasPrefix(end.status, "exit code 5")): // Python's code for no tests
	case !t.counted:
		verdict = "UNCONFIRMED: the output does not say that any test ran"
	case t.passed == 0:
		verdict = fmt.Sprintf("NO TESTS RAN: %d skipped", t.skipped)
	default:
		return tools.Result{Text: fmt.Sprintf("PASSED: %s (%s)", counts, t.command)}
	}
	return tools.Result{Text: fmt.Sprintf("%s (%s; %s)\n%s", verdict, t.command, end.status, plain(t.report.String())), Failed: true}
}
