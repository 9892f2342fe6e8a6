package transform

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func init() { // -rapid.seed=0 on the command line explores other cases
	_, _, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "25"), flag.Set("rapid.nofailfile", "true")
}

type ruleCase struct{ rule, in, out, words string }

func ruleCases() []ruleCase {
	return []ruleCase{
		{`$2 + ", " + $1`, "Ann & Lee", "Lee, Ann", `y, then ", ", then x`},
		{`($1 + $2).upper()`, "a & b", "AB", "(x, then y) in capitals"},
		{`$1.word(1)`, " Ann Lee", "Ann", "the first word of x"},
		{`$1.word($2)`, "a b c & 2", "b", "the word numbered by y of x"},
		{`$1.words(2, -1)`, "a b c", "b c", "all but the first word of x"},
		{`$1.chars(-4, -1)`, "123456", "3456", "the last 4 characters of x"},
		{`$1.chars(1, 1)`, "e\u0301a", "e\u0301", "the first character of x"},
		{`$1.lastChars($2)`, "abc & 2", "bc", "the last y characters of x"},
		{`$1.dropChars($2)`, "abc & 2", "c", "all but the first y characters of x"},
		{`$1.part(",", -2)`, "a, b, c", "b", `the second-last part of x split at each ","`},
		{`$1.before("-", -1)`, "a-b-c", "a-b", `what comes before the last "-" in x`},
		{`$1.after(" ", 1)`, "a b c", "b c", "what comes after the first space in x"},
		{`$1.between("(", ")")`, "a (b) c", "b", `what lies between "(" and ")" in x`},
		{`$1.find("number", 2)`, "1,200.50 or -3.5", "-3.5", "the second number in x"},
		{`$1.from("digits", 1)`, "ab12c", "12c", "x from the first run of digits on"},
		{`$1.through("code", 1)`, "see A1 now", "see A1", "x up to and including the first word with a digit"},
		{`$1.wordWith("#")`, "a #b c", "#b", `the word of x that contains "#"`},
		{`$1.title()`, "ANN'S o'neil 3RD", "Ann's O'Neil 3rd", "x with a capital for each word"},
		{`$1.sentence()`, "HELLO YOU", "Hello you", "x with a capital only at the start"},
		{`$1.initials(".")`, "Ann (Jo) Lee", "A.J.L", `the initials of x joined by "."`},
		{`$1.keep("digits", "")`, "a1b23", "123", "the digits of x"},
		{`$1.drop("brackets").squeeze()`, "a (b) c", "a c", "x without parts in brackets without extra spaces"},
		{`$1.replaceFirst("-", " ")`, "a-b-c", "a b-c", `x with the first "-" replaced by a space`},
		{`$1.removeWords("Ltd", "Inc")`, "Inca Ltd", "Inca", `x without the word "Ltd" or "Inc"`},
		{`$1.trimEnd("/")`, "a/b/", "a/b", `x without a final "/"`},
		{`$1.count(",")`, "a,b,c", "2", `how often x contains ","`},
		{`$1.pad(4, "0")`, "42", "0042", `x padded with "0" to 4 characters`},
		{`$1.mask("##-##")`, "1 234", "12-34", "the digits of x written like ##-##"},
		{`$1.amount(".", 0, "#.##0,00")`, "($1,234.565)", "-1.234,57", "x rounded and written like 1.234,25"},
		{`$1.amount(",", 2, "0.*")`, "-0,0", "0", "x (with a decimal comma) times 100 written like 1234.25"},
		{`$1.date("day/month/year", "YYYY-MM-DD")`, "29.2.2024", "2024-02-29", "x (day/month/year) written like 2031-04-09"},
		{`$1.date("evident", "ddd Do [at] h:mm a")`, "2024-02-11 12:00:09+01:00", "Sun 11th at 12:00 pm", "x written like Wed 9th at 5:05 pm"},
		{`$1.shortDate("month/day/year", 1930, "YYYY")`, "1/2/29", "2029", "x (month/day/year, 1930 to 2029) written like 2031"},
		{`$1.month("MMM")`, "09", "Sep", "x (a month) written like Apr"},
		{`$1.has(",").then($1.part(",", 2), "none")`, "a", "none", `if x contains ",": the second part of x split at each ","; otherwise "none"`},
		{`$1.word(2).else("")`, "a", "", "the second word of x (failing that, nothing)"},
		{`$1.join(", ", $2, $1)`, "a & ", "a, a", `those of x, y, x that are not empty joined by ", "`},
		{`$1.lookup("a", "1", "b", "2")`, "b", "2", `x looked up ("a" gives "1", "b" gives "2")`},
	}
}

func TestRules(t *testing.T) {
	for _, c := range ruleCases() {
		r, err := Parse(c.rule)
		if err != nil || r.String() != c.rule {
			t.Errorf("%s came back as %s (%v)", c.rule, r, err)
		}
		if out, err := r.Apply(strings.Split(c.in, " & ")); err != nil || out != c.out {
			t.Errorf("%s makes %q of %q (%v), want %q", c.rule, out, c.in, err, c.out)
		}
		if words := r.Describe([]string{"x", "y"}); words != c.words {
			t.Errorf("%s is described as %s, want %s", c.rule, words, c.words)
		}
	}
}

func TestParseSaysWhatIsWrong(t *testing.T) {
	for rule, want := range map[string]string{
		``:                                   "expected an input",
		`$0`:                                 "$1 to $256",
		`$1 $2`:                              "at character 4",
		`$1.wrod(1)`:                         `no operation "wrod"`,
		`$1.word`:                            "expected (",
		`$1.word(1`:                          "expected a comma",
		`$1.word()`:                          "word(n): it cannot take 0",
		`$1.word(0)`:                         "counts from 1",
		`$1.word("x")`:                       "counts from 1",
		`$1 + "a`:                            "closing quote",
		`$1.remove("")`:                      "cannot be empty",
		`$1.find("noun", 1)`:                 "one of number",
		`$1.pad(999999, "0")`:                "1 to 256",
		`$1.date("dmy", "YYYY")`:             "day/month/year",
		`$1.date("evident", "yyyy")`:         "YYYY-MM-DD",
		`$1.amount(".", 0, $1)`:              "0.00",
		`$1.lookup("a", "1", "b")`:           "cannot take 3",
		`$1.then("a", "b")`:                  "must follow has",
		strings.Repeat("(", 9000):            "32 deep",
		"$1" + strings.Repeat(".trim()", 40): "32 deep",
		strings.Repeat("$1+", 6000) + "$1":   "16 KB",
	} {
		if _, err := Parse(rule); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want an error with %q", rule, err, want)
		}
	}
}

func TestApplySaysWhatIsWrong(t *testing.T) {
	for _, c := range [][3]string{
		{`$2.else("x")`, "secret", "uses value 2, but was given 1"},
		{`$1.word(2).upper()`, "secret", "cannot work out the second word of value 1: it has too few words"},
		{`$1`, strings.Repeat("a", maxValue+1), "longer than 64 KB"},
		{`$1.replace("a", $1)`, strings.Repeat("a", maxValue), "longer than 64 KB"},
	} {
		r, _ := Parse(c[0])
		if _, err := r.Apply([]string{c[1]}); err == nil || !strings.Contains(err.Error(), c[2]) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v, want an error with %q", c[0], err, c[2])
		}
	}
	if _, err := (Rule{}).Apply(nil); err == nil {
		t.Error("the zero rule gave an answer")
	}
}

func TestInputs(t *testing.T) {
	if r, _ := Parse(" $4 .word( $2 )\n+ $4"); !slices.Equal(r.Inputs(), []int{1, 3}) {
		t.Errorf("%s uses %v", r, r.Inputs())
	}
}

func TestAnEditedRuleIsRefusedOrWorksTheSameOnceStored(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in := []string{strings.Join(fragments().Draw(t, "a"), ""), strings.Join(fragments().Draw(t, "b"), "")}
		at, edit := rapid.IntRange(0, 50).Draw(t, "at"), rapid.SampledFrom([]string{"", "", "-", "9", "$2", `"`, ".trim()", "+$1", ",", "Y"}).Draw(t, "edit")
		for _, c := range ruleCases() {
			at := at % len(c.rule)
			r, err := Parse(c.rule[:at] + edit + c.rule[at:])
			if err != nil {
				continue
			}
			stored, err := Parse(r.String())
			want, _ := r.Apply(in)
			if got, _ := stored.Apply(in); err != nil || got != want || stored.Describe(nil) != r.Describe(nil) {
				t.Fatalf("%s makes %q, and once stored %q (%v)", r, want, got, err)
			}
		}
	})
}
