package write

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
)

// check takes a want that starts with "!" for part of an error.
func check(t *testing.T, what, got string, err error, want string) {
	t.Helper()
	if why, fails := strings.CutPrefix(want, "!"); fails && (err == nil || !strings.Contains(err.Error(), why)) || !fails && (err != nil || got != want) {
		t.Errorf("%q gave %q, %v; want %q", what, got, err, want)
	}
}

func TestAnchor(t *testing.T) {
	for _, c := range [][4]string{
		{"a\nb\n", "b", "c", "a\nc\n"},
		{"a\nb", "b\n", "c\n", "a\nc"},
		{"a\nb\n", "a\r\nb", "c\r\nd", "c\nd\n"},
		{"", "", "new", "new"},
		{"a", "", "b", "!empty"},
		{"aaa", "aa", "b", "!lines 1, 1"},
		{"\nx\ny\nx\n\nx", "\nx", "", "!lines 1, 3, 5"},
		{"a\n\tif x {\n\t\tgo()\n", "  if x {\n    go()", "", "!line 2 differs in white space"},
		{"a\ntotal := price * 2\n", "total := prices * 3", "", "!2\ttotal := price * 2"},
		{"a\n", "something else", "", "!nothing is like it"},
	} {
		got, err := Anchor(c[0], c[1], c[2], false)
		check(t, c[1], got, err, c[3])
	}
	got, err := Anchor("a b a", "a", "aa", true)
	check(t, "all", got, err, "aa b aa")
}

func patches() [][3]string {
	return [][3]string{
		{"a\nb\nc\n", "```diff\n--- a/f\n+++ b/f\n@@ -40,9 +2,1 @@ func\n a\n-b\n+B\n```\n", "a\nB\nc\n"},
		{"a\n\nb", "@@\n a\n\n-b\n+c\n\n", "a\n\nc"},
		{"a\nb\n", "@@ -2 +2 @@\n-b\n+B\n\n@@ -1 +1 @@\n-a\n+A", "A\nB\n"},
		{"a  \nb\n", "@@\n a\n+n\n b", "a  \nn\nb\n"},
		{"a\n", "@@ -1 +1 @@\n-a\n+a\n\\ No newline at end of file\n", "a"},
		{"-- a\nb\n", "@@ -1 +1 @@\n--- a\n+++ a\n@@ -2 +2 @@\n-b\n+c", "++ a\nc\n"},
		{"x\nx\n", "@@ -2 +2 @@\n-x\n+y", "x\ny\n"},
		{"x\nx\n", "@@ -3 +3 @@\n-x\n+y", "!fits at lines 1, 2"},
		{"a\nx\nx\n", "@@ -2 +2 @@\n-a\n+b\n@@ -3 +3 @@\n-x\n+y", "!hunk 2 fits"},
		{"a\n", "@@\n+b", "!more lines of context"},
		{"a\nb\n", "@@\n-a\n+b\n@@\n-a\n+c", "!two hunks"},
		{"a\nb\n", "@@\n-a\n+A\n@@\n b\n-c\n+C", "!hunk 2 are not in the file; the nearest text starts at line 2"},
		{"a\n", "@@ -1 +1 @@\n-a\n+b\n--- a/g\n+++ b/g\n@@ -1 +1 @@\n-a\n+b", "!more than one file"},
		{"a\n", "@@\n-a\nb", "!line 3"},
		{"a\n", "-a\n+b", "!no hunk"},
		{"a\n", "@@\n a", "!changes nothing"},
	}
}

func TestPatch(t *testing.T) {
	for _, c := range patches() {
		got, err := Patch(c[0], c[1])
		check(t, c[1], got, err, c[2])
	}
}

// pair returns a text and a changed one, of lines that are all different or that repeat.
func pair(random *rand.Rand, unique bool) (a, b string) {
	line := func() string {
		if unique {
			return fmt.Sprintln("line", random.Int64())
		}
		return []string{"", "x", "}", "-- a", "++ b", "@@", " x", `\ n`, "```"}[random.IntN(9)] + "\n"
	}
	for range 1 + random.IntN(40) {
		l := line()
		switch a += l; random.IntN(12) {
		case 0:
		case 1:
			b += line()
		case 2:
			b += l + line()
		default:
			b += l
		}
	}
	if random.IntN(4) == 0 {
		a = strings.TrimSuffix(a, "\n")
	}
	if random.IntN(4) == 0 {
		b = strings.TrimSuffix(b, "\n")
	}
	return a, b
}

func TestADiffOfTwoTextsTurnsOneIntoTheOther(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 1))
	number := regexp.MustCompile(`(?m)^@@ -\d+(,\d+)?`)
	for i := range 4000 {
		unique := i%2 == 0
		a, b := pair(random, unique)
		if a == b {
			continue
		}
		diff, err := udiff.ToUnified("f", "f", a, udiff.Lines(a, b), 1+random.IntN(3))
		if err != nil {
			t.Fatal(err)
		}
		if unique {
			diff = number.ReplaceAllStringFunc(diff, func(string) string {
				return "@@ -" + strconv.Itoa(random.IntN(60)) + "," + strconv.Itoa(random.IntN(9))
			})
		}
		if i%3 == 0 && strings.Contains(a, "\n") {
			a, b, diff = strings.ReplaceAll(a, "\n", "\r\n"), strings.ReplaceAll(b, "\n", "\r\n"), strings.ReplaceAll(diff, "\n", "\r\n")
		}
		text, _ := Decode([]byte(a))
		body, err := Patch(text.Body, diff)
		if got, _ := text.Encode(body); err != nil || string(got) != b {
			t.Fatalf("%q with\n%s\ngave %q, %v; want %q", a, diff, got, err, b)
		}
	}
}

func TestLinesThatStayKeepTheirEnds(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 2))
	for i := range 500 {
		a, b := pair(random, true)
		for i%100 == 0 && len(a) < 100_000 { // too many changes for the shortest diff
			x, y := pair(random, true)
			a, b = a+"\n"+x, b+"\n"+y
		}
		raw, spelled := "", map[string]string{}
		for line := range strings.Lines(a) {
			spelled[line] = strings.Replace(line, "\n", "\r\n", random.IntN(2))
			raw += spelled[line]
		}
		text, _ := Decode([]byte(raw))
		got, _ := text.Encode(b)
		for line := range strings.Lines(string(got)) {
			if was, stays := spelled[unixEnds(line)]; stays && was != line && len(line) > 2 { // blank lines are not unique
				t.Fatalf("%q became %q", was, line)
			}
		}
		if unixEnds(string(got)) != b {
			t.Fatalf("%q became %q", raw, got)
		}
	}
}

func TestEncodeRefusesWhatTheFileCannotHold(t *testing.T) {
	text, _ := Decode([]byte("caf\xe9"))
	got, err := text.Encode("日本")
	check(t, "日本", string(got), err, "!Windows-1252")
}

func FuzzPatch(f *testing.F) {
	for _, c := range patches() {
		f.Add(c[0], c[1])
	}
	f.Fuzz(func(t *testing.T, body, diff string) {
		got, err := Patch(body, diff)
		if err != nil {
			return
		}
		for _, line := range Lines(got) {
			if !strings.Contains(body, line) && !strings.Contains(diff, "+"+line) {
				t.Fatalf("%q is from nowhere", line)
			}
		}
		for _, line := range Lines(body) {
			if !strings.Contains(got, line) && !strings.Contains(diff, "-"+strings.TrimRight(line, " \t\r")) {
				t.Fatalf("%q is lost", line)
			}
		}
	})
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"a\r\nb\nc", "\xff\xfea\x00\r\x00", "\xef\xbb\xbfa\r\r\n", "\x81\xe9\r"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if text, err := Decode(data); err == nil {
			if back, err := text.Encode(text.Body); err != nil || !bytes.Equal(back, data) {
				t.Fatalf("%q came back as %q, %v", data, back, err)
			}
		}
	})
}
