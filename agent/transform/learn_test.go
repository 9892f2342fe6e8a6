package transform

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// examples reads "in & in => out ;; in & in => out".
func examples(s string) []Example {
	var all []Example
	for e := range strings.SplitSeq(s, " ;; ") {
		in, out, _ := strings.Cut(e, " => ")
		all = append(all, Example{strings.Split(in, " & "), out})
	}
	return all
}

func learn(t *testing.T, shown string) Learned {
	t.Helper()
	l, ok := Learn(examples(shown))
	if !ok {
		t.Fatalf("nothing was learned from %s", shown)
	}
	return l
}

// doubts lists the other answers that rivals give.
func doubts(l Learned, in []string) []string {
	out, _ := l.Rule.Apply(in)
	var others []string
	for _, r := range l.Rivals {
		if other, err := r.Apply(in); err == nil && other != out {
			others = append(others, other)
		}
	}
	return others
}

func TestLearnsWhatWasMeantWithoutAsking(t *testing.T) {
	for _, c := range [][2]string{
		// Names.
		{"Ann Lee => Lee, Ann", "Jean-Luc O'Hara => O'Hara, Jean-Luc"},
		{"Lee, Ann => Ann Lee", "van der Berg, Mary Jo => Mary Jo van der Berg"},
		{"Ann Lee => A. Lee", "Émile Zola => É. Zola"},
		{"Ann Lee => AL", "Bo Chan => BC"},
		{"Ann Beth Lee => Ann B. Lee", "Robert Carl Dunn => Robert C. Dunn"},
		{"Ann Beth Lee => Lee AB", "Robert Carl Dunn => Dunn RC"},
		{"Dr. Ann Lee => Ann Lee", "Ms Jo B. Dunn => Jo B. Dunn"},
		{"David Lee => Dr. David", "Ann Fox => Dr. Ann"},
		{"Drew Lee => Dr. Lee", "Ann Fox => Dr. Fox"},
		{"ANN LEE => Ann Lee", "MARY-JO O'NEIL => Mary-Jo O'Neil"},
		{"Amy & Cole => amy.cole@acme.com", "Bo & Li => bo.li@acme.com"},
		{"John & Doe => john.doe@acme.com", "Bo & Li => bo.li@acme.com"},
		{"ann@x.com => ann@corp.com", "bo@y.org => bo@corp.com"},
		{"Amy & cole => acole", "Bo & Dunn => bdunn"},
		{"Ann & Lee & 1984 => lee84", "Bo & Dunn & 2001 => dunn01"},
		{"Ann  & Lee => Ann Lee", "Bo & Dunn => Bo Dunn"},
		{"José Núñez => jose.nunez", "Zoë Bär => zoe.bar"},
		{"ann.lee@x.org => Ann Lee", "bo.van.dijk@y.co.uk => Bo Van Dijk"},
		{"Ann Lee <ann@x.org> => Ann Lee", "Mary Jo Dunn <mj@y.com> => Mary Jo Dunn"},
		{"Иван Петров => Петров И.", "Анна Смирнова => Смирнова А."},
		// Parts.
		{"12 High St => High St", "221b Old Kent Road => Old Kent Road"},
		{"4 Elm Rd, Leeds, LS1 4AB => Leeds", "19 Long Acre Way, Milton Keynes, MK9 2EA => Milton Keynes"},
		{"Salem, OR 97301 => 97301", "New York, NY 10001 => 10001"},
		{"Acme Ltd (UK) => UK", "Big Blue Co (New Zealand) => New Zealand"},
		{"https://www.example.com/a/b => example.com", "http://go.dev => go.dev"},
		{"/home/a/report.pdf => report.pdf", "/var/x/y/z/notes.txt => notes.txt"},
		{"Please write to ann@x.org today. => ann@x.org", "Mail: bo@y.co.uk, or call => bo@y.co.uk"},
		{"Order ID: 8812, placed today => 8812", "Order ID: 77, placed last week => 77"},
		{"4111111111111234 => 1234", "378282246310005 => 0005"},
		{"AB1234 => AB-1234", "XYZ77 => XYZ-77"},
		{"80hp => 80", "7.5kW => 7.5"},
		// Rewriting.
		{"My Blog Post => my-blog-post", "A Much Longer Title Here => a-much-longer-title-here"},
		{"firstName => first_name", "dateOfBirth => date_of_birth"},
		{"a;b;c => a, b, c", "one;two => one, two"},
		{"12 High Street => 12 High St", "3 Streetly Street North => 3 Streetly St North"},
		{"  too   many spaces => too many spaces", "a  b  => a b"},
		{"<p>Hi <b>you</b></p> => Hi you", "<i>x</i> and y => x and y"},
		{"42 => INV-0042", "1234 => INV-1234 ;; 7 => INV-0007"},
		{"00042 => 42", "0100 => 100"},
		{"10,20,30 => 30,20,10", "7,450,99 => 99,450,7"},
		{"Bank of Oslo => Payment of invoice for Bank of Oslo", "Acme Trading Ltd => Payment of invoice for Acme Trading Ltd"},
		// Dates and times.
		{"03/04/2020 => 2020-04-03", "25/12/1999 => 1999-12-25 ;; 1/2/2021 => 2021-02-01"},
		{"03/04/2020 => 2020-03-04", "12/25/1999 => 1999-12-25"},
		{"03/04/2020 => 04/03/2020", "25/12/1999 => 12/25/1999 ;; 12/25/1999 => 25/12/1999"},
		{"2020-11-25 => 25 November 2020", "2021-03-04 => 4 March 2021"},
		{"2020-11-25 => 11/25/2020", "2021-03-04 => 03/04/2021"},
		{"2020-03-25 => 3/25/2020", "2021-11-04 => 11/4/2021"},
		{"March 4th, 2020 => 04-MAR-20", "Sept 21, 1999 => 21-SEP-99"},
		{"2021-01-04 => Monday, January 4th", "2024-02-22 => Thursday, February 22nd"},
		{"20200304 => 04.03.2020", "19991231 => 31.12.1999"},
		{"2021-11-04 => Q4 2021", "2022-02-20 => Q1 2022"},
		{"2020-03-04T17:05:00Z => 5:05 PM", "2020-03-04T00:30:00Z => 12:30 AM"},
		{"5:30 pm => 17:30", "12:05 am => 00:05 ;; 9am => 09:00"},
		{"Due 14/03/2020 (late) => 2020-03-14", "Paid on 1/2/2021 => 2021-02-01"},
		{"4 & 7 & 1990 => 1990-07-04", "25 & 12 & 2001 => 2001-12-25"},
		{"14 & March & 1990 => 14/03/1990", "25 & December & 2001 => 25/12/2001"},
		{"4 März 2020 => 2020-03-04", "25 Dezember 1999 => 1999-12-25 ;; 1 juil. 2021 => 2021-07-01"},
		{"2020-03-04 => 4. März 2020", "1999-12-25 => 25. Dezember 1999"},
		{"2020-01-04 => 4 de enero de 2020", "1999-12-25 => 25 de diciembre de 1999"},
		// Numbers and phones.
		{"$1,234.50 => 1234.50", "-$5.00 => -5.00 ;; $1,000,000.25 => 1000000.25"},
		{"1234.5 => $1,234.50", "7 => $7.00 ;; 1234567.891 => $1,234,567.89"},
		{"1.234,56 € => 1234.56", "0,5 € => 0.5"},
		{"12.345 => 12.35", "1.005 => 1.01 ;; 99.999 => 100.00"},
		{"0.25 => 25%", "0.075 => 7.5% ;; 1 => 100%"},
		{"19.99 => 1999", "5.5 => 550"},
		{"22 => 22nd", "13 => 13th"},
		{"5551234567 => (555) 123-4567", "212.867.5309 => (212) 867-5309"},
		{"(555) 123-4567 => 555-123-4567", "2128675309 => 212-867-5309"},
		{"(555) 123-4567 => 5551234567", "212 867 5309 => 2128675309"},
		{"555-123-4567 => +1 555 123 4567", "212-867-5309 => +1 212 867 5309"},
		{"0412 345 678 => +61412345678", "0499 000 111 => +61499000111"},
		{"+44 20 7946 0958 => 020 7946 0958", "+44 1632 960123 => 01632 960123"},
		// More examples.
		{"Ann Lee => Lee ;; Mary Jo Dunn => Dunn", "A B C Fox => Fox"},
		{"Ann Lee => Lee ;; Bo van Dijk => van Dijk", "Al de la Cruz => de la Cruz"},
		{"Ann B. Lee => Ann Lee ;; Bo Dunn => Bo Dunn", "Cy D. Fox => Cy Fox"},
		{"hi @bob how => @bob ;; @ann yes => @ann ;; to @di => @di", "@cy is not here => @cy"},
		{"Lee, Ann => Ann Lee ;; Bo Dunn => Bo Dunn ;; Fox, Cy => Cy Fox", "Di Gray => Di Gray ;; Hill, Ed => Ed Hill"},
		{"5551234 => 555-1234 ;; 2125551234 => 212-555-1234 ;; 4441212 => 444-1212", "6175550000 => 617-555-0000 ;; 8675309 => 867-5309"},
		{" => n/a ;; Ann => Ann", "Bo => Bo"},
		{"Ann & Jo & Lee => Ann Jo Lee ;; Bo &  & Dunn => Bo Dunn", " & Cy & Fox => Cy Fox"},
		{"x.org => https://x.org ;; https://y.com => https://y.com ;; go.dev => https://go.dev", "z.net => https://z.net ;; https://w.io => https://w.io"},
		{"red,green,blue & 2 => green ;; a,b,c & 3 => c", "w,x,y,z & 4 => z"},
		{"a-b-c & - & + => a+b+c ;; x y & y & z => x z", "1.2 & . & , => 1,2"},
		{"red apple & apple => yes ;; ripe pear & plum => no", "plum jam & plum => yes ;; fig & nut => no"},
		{"Male => 1 ;; Female => 2", "Female => 2"},
	} {
		t.Run(c[0], func(t *testing.T) {
			l := learn(t, c[0])
			for _, e := range examples(c[1]) {
				if out, err := l.Rule.Apply(e.In); err != nil || out != e.Out {
					t.Errorf("%s makes %q of %q (%v), want %q", l.Rule, out, e.In, err, e.Out)
				} else if others := doubts(l, e.In); others != nil {
					t.Errorf("%s is doubted for %q by %q of %s", l.Rule, e.In, others, l.Rivals)
				}
			}
		})
	}
}

func TestKnowsWhenTheExamplesDoNotDecide(t *testing.T) {
	for _, c := range []struct{ shown, next, one, other string }{
		{"Ann Lee => Lee", "Bo van Dijk", "Dijk", "van Dijk"},
		{"Ann Lee => Ann", "Mary Jo Dunn", "Mary", "Mary Jo"},
		{"Ann Lee => AL", "Mary Jo Dunn", "MJD", "MD"},
		{"03/03/2020 => 3 March 2020", "03/04/2020", "3 April 2020", "4 March 2020"},
		{"2020-03-03 => 03/03/2020", "2020-03-04", "03/04/2020", "04/03/2020"},
		{"3/14/85 => 1985-03-14", "3/14/55", "2055-03-14", "1955-03-14"},
		{"2021-05-12 => May 12", "2021-06-12", "June 12", "Jun 12"},
		{"12.30 => 12", "12.80", "13", "12"},
		{"20.00 => 20", "20.50", "20.5", "21"},
		{"report.pdf => report", "a.tar.gz", "a.tar", "a"},
		{"4 Elm Rd, Leeds, UK => Leeds", "Flat 2, 4 Elm Rd, York, UK", "4 Elm Rd", "York"},
		{"Dora Doe => Dora D.", "Bo Li", "Bo L.", "Bo B."},
		{"Oslo & Oslo => OSLO", "Rome & Bern", "ROME", "BERN"},
	} {
		l, in := learn(t, c.shown), strings.Split(c.next, " & ")
		out, _ := l.Rule.Apply(in)
		if all := append(doubts(l, in), out); !slices.Contains(all, c.one) || !slices.Contains(all, c.other) {
			t.Errorf("after %s, %q gives %q, want both %q and %q", c.shown, c.next, all, c.one, c.other)
		}
	}
}

func TestRefusesWhatDoesNotFit(t *testing.T) {
	for _, c := range [][3]string{
		{"Ann Lee => Lee", "Cher", "only one word"},
		{"Ann Lee => Ann", " ", "empty"},
		{"Lee, Ann => Ann", "Bo Dunn", "no such part"},
		{"25/11/2020 => 2020-11-25", "11/25/2020", "no such day"},
		{"25/11/2020 => 2020-11-25", "29/02/2021", "no such day"},
		{"25/11/2020 => 2020-11-25", "25/11/20", "two digits"},
		{"25/11/2020 => 2020-11-25", "soon", "not a date"},
		{"March 4, 2020 => 2020-03-04", "03/04/2020", "not a date"},
		{"1,234.50 => 1234.50", "1.234,50", "not a number"},
		{"1,234.50 => 1234.50", "12,5", "not a number"},
		{"5551234567 => (555) 123-4567", "15551234567", "11 digits, not 10"},
		{"42 => 0042", "12345", "longer"},
		{"Male => 1 ;; Female => 2", "Other", "none of the values"},
		{"California => CA ;; Texas => TX", "Nevada", "none of the values"},
	} {
		l := learn(t, c[0])
		if out, err := l.Rule.Apply([]string{c[1]}); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s makes %q of %q (%v), want an error with %q", l.Rule, out, c[1], err, c[2])
		}
	}
}

func TestStrong(t *testing.T) {
	for want, all := range map[bool][]string{
		true: {"Ann Lee => Lee", "Bo Li => Li", "Ann Lee => A.L.", "Ann Lee => alee@corp.com", "2020-03-04 => 4 March 2020", "1234.5 => 1,234.50",
			"0.25 => 25%", "(555) 123-4567 => 5551234567", "4111111111111234 => 1234", "Yes => Y ;; No => N", "+44 20 7946 0958 => 020 7946 0958"},
		false: {"Boston b => Bob", "12 High St => 1", "1 High St => 1", "Male => M", "California => CA", "Annabel => Ann", "London => Londonderry",
			"100 => 1000", "100 => 10", "2020-03-04 => 4", "1 2 => 12", "4 maaliskuuta 2020 => 2020-03-04", "ann@x.org => Ann Lee", "the end => Thanks for the order", "Male => 1 ;; Female => 2"},
	} {
		for _, shown := range all {
			if l, _ := Learn(examples(shown)); l.Strong != want {
				t.Errorf("%s by %s: Strong is %v", shown, l.Rule, l.Strong)
			}
		}
	}
}

func TestLearnsNothingFromFixedTextOrPastItsLimits(t *testing.T) {
	for name, shown := range map[string][]Example{
		"unrelated":      examples("Oslo => Paris"),
		"always alike":   examples("Ann => Hi ;; Bob => Hi"),
		"contradictory":  examples("Ann => x ;; Ann => y"),
		"empty output":   examples("Ann => "),
		"no examples":    nil,
		"no inputs":      {{nil, "a"}},
		"uneven":         examples("a & b => a ;; c => c"),
		"long output":    {{[]string{"a"}, strings.Repeat("a", maxLearned+1)}},
		"only long text": {{[]string{strings.Repeat("ab ", maxLearned)}, "ab"}},
		"too many":       slices.Repeat(examples("a => a"), maxExamples+1),
	} {
		if l, ok := Learn(shown); ok {
			t.Errorf("%s: learned %s", name, l.Rule)
		}
	}
}

func TestSetsSlipsAside(t *testing.T) {
	for slip := range 6 {
		shown := examples("Ann Lee => Lee ;; Bo Dunn => Dunn ;; Cy Fox => Fox ;; Di Jo Gray => Gray ;; Ed Hill => Hill ;; Flo Ives => Ives")
		shown[slip].Out += "x"
		if l, _ := Learn(shown); l.Rule.String() != "$1.word(-1)" || !slices.Equal(l.Slips, []int{slip}) || !l.Strong {
			t.Errorf("with a slip at %d, learned %s with slips %v", slip, l.Rule, l.Slips)
		}
	}
	// What happens twice for one reason is no slip.
	shown := "Lee, Ann => Ann Lee ;; Fox, Cy => Cy Fox"
	for _, name := range strings.Fields("Bo Di Ed Flo Gus Hal Ida Jo") {
		shown += fmt.Sprintf(" ;; %s Dunn => %[1]s Dunn", name)
	}
	if l := learn(t, shown); l.Slips != nil || !l.Rule.fits(examples("Hill, Ed => Ed Hill")[0]) {
		t.Errorf("learned %s with slips %v", l.Rule, l.Slips)
	}
}

func TestNoPartOfAnInputIsFrozenIntoTheRule(t *testing.T) {
	forms := []func(first, last string, n int) string{
		func(f, l string, _ int) string { return strings.ToLower(f+"."+l) + "@example.org" },
		func(f, l string, _ int) string { return strings.ToUpper(l) + ", " + f },
		func(f, l string, _ int) string { return f + " " + l[:1] + "." },
		func(f, l string, n int) string { return fmt.Sprintf("%s-%06d", l, n) },
		func(f, _ string, n int) string { return fmt.Sprintf("Dear %s, order %d is on its way", f, n) },
	}
	rapid.Check(t, func(t *rapid.T) {
		first := rapid.SampledFrom([]string{"Al", "Ann", "Dora", "Maximilian", "Otto"}).Draw(t, "first")
		last := rapid.SampledFrom([]string{"Li", "Doe", "Exeter", "Ng", "Rutherford"}).Draw(t, "last")
		n := rapid.IntRange(1, 99999).Draw(t, "n")
		for _, form := range forms {
			l, _ := Learn([]Example{{[]string{first + " " + last, fmt.Sprint(n)}, form(first, last, n)}})
			if !l.Rule.fits(Example{[]string{"Zoe Quinn", "408"}, form("Zoe", "Quinn", 408)}) {
				t.Fatalf("from %q, learned %s", form(first, last, n), l.Rule)
			}
		}
	})
}

func wideRow() Example {
	var row []string
	for i := range 60 {
		row = append(row, fmt.Sprintf("note %d of many, with (some) words", 100+i))
	}
	return Example{append(row, "Ann Lee", "2020-03-04"), "Lee, 4 March 2020"}
}

func TestFindsItsInputsInAWideRow(t *testing.T) {
	if l, _ := Learn([]Example{wideRow()}); !slices.Equal(l.Rule.Inputs(), []int{60, 61}) {
		t.Errorf("learned %s", l.Rule)
	}
}

// fragments makes texts of the stuff that rules look at.
func fragments() *rapid.Generator[[]string] {
	return rapid.SliceOfN(rapid.SampledFrom([]string{"Ann", "lee", "É", "İ", "e\u0301", "日本", "\xff", "\x00", " ", " ", ",", ".", "-", "/", ":", "(", ")", `"`, `\t`,
		"@", "$", "#", "[", "%", "\n", "0", "7", "12", "2020", "1,234.50", "3/4/21", "May", "pm", "10:30", "www."}), 0, 6)
}

func TestWhatIsLearnedFitsAndSurvivesStorage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		shown := make([]Example, rapid.IntRange(1, 3).Draw(t, "examples"))
		for i := range shown {
			a, b := fragments().Draw(t, "a"), fragments().Draw(t, "b")
			out := rapid.SliceOfN(rapid.SampledFrom(slices.Concat(a, b, []string{" ", "x"})), 0, 4).Draw(t, "out")
			shown[i] = Example{[]string{strings.Join(a, ""), strings.Join(b, "")}, strings.Join(out, "")}
		}
		l, ok := Learn(shown)
		if again, _ := Learn(shown); fmt.Sprint(again) != fmt.Sprint(l) {
			t.Fatalf("learned %v and then %v", l, again)
		}
		if !ok {
			return
		}
		if len(l.Rivals) > maxRivals || l.Slips != nil || len(l.Rule.Inputs()) == 0 {
			t.Fatalf("learned %v", l)
		}
		for _, r := range append(l.Rivals, l.Rule) {
			stored, err := Parse(r.String())
			if err != nil || stored.String() != r.String() || stored.Describe(nil) == "" {
				t.Fatalf("%s came back as %s (%v)", r, stored, err)
			}
			if slices.ContainsFunc(shown, func(e Example) bool { return !stored.fits(e) }) {
				t.Fatalf("%s does not fit", r)
			}
		}
	})
}

func BenchmarkLearn(b *testing.B) {
	var noise []Example
	for i := range maxExamples {
		s := strings.Repeat(fmt.Sprintf("a%d, a-a (a) ", i%7), 140)
		noise = append(noise, Example{[]string{s, s[i%50:]}, s[i%13 : 900+i%17]})
	}
	for _, c := range []struct {
		name  string
		shown []Example
	}{
		{"name", examples("Ann Lee => Lee, A.")},
		{"date", examples("25/11/2020 => November 25, 2020")},
		{"address", examples("4 Elm Rd, Leeds, LS1 4AB => LS1 ;; 19 Long Acre Way, Milton Keynes, MK9 2EA => MK9")},
		{"condition", examples("Lee, Ann => Ann Lee ;; Bo Dunn => Bo Dunn ;; Fox, Cy => Cy Fox")},
		{"wide", []Example{wideRow()}},
		{"repetitive", []Example{{[]string{strings.Repeat("a ", 1000)}, strings.Repeat("a", 2000)}}},
		{"noise", noise},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Learn(c.shown)
			}
		})
	}
}
