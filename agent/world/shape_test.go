package world

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/leap-app/leap/host/perceive"
)

func TestShape(t *testing.T) {
	for _, c := range []struct{ text, values, want string }{
		{"Saved", "", "Saved"},
		{"Order INV-0042 of $1,299.50 placed", "", "Order INV-# of $# placed"},
		{"Code a8F3k", "", "Code #"},
		{"Fri, Dec 25 at 2:03 PM", "", "#, # # at #:# #"},
		{"May we help?", "", "May we help?"},
		{"Saved ANN  LEE", "Ann Lee", "Saved …"},
		{"Saved Lee, Ann.", "Ann Lee", "Saved …."},
		{"Thanks, Zoë!", "Zoë van Dijk", "Thanks, …!"},
		{"Annual plan for Ann", "Ann", "Annual plan for …"},
		{"Token xxhunter2yy refused", "hunter2", "Token … refused"},
		{"Row 2 has 2 seats", "2", "Row # has # seats"},
		{"Your note has been sent: the parcel has been le…", "the parcel has been left at the door", "Your note has been sent: … le…"},
		{"Mailed to ann@example.com", "", "Mailed to …"},
		{"“Bo Chen” was deleted", "", "… was deleted"},
		{"Hello " + perceive.Redacted + " and " + perceive.Pasted(12), "", "Hello … and …"},
		{"https://ann:pw@crm.test/contacts/ann-lee?token=abc", "", "/contacts"},
		{"https://crm.test/Ann%20Lee/edit", "Ann Lee", "/…"},
		{"/home/ann/notes/plan.txt", "", "….txt"},
		{"/home/ann/My Files/plan.txt", "", "….txt"},
		{"*~/My Files/plan.txt - Editor", "", "….txt - Editor"},
		{"山田太郎を3件保存しました", "山田太郎", "…を#件保存しました"},
		{strings.Repeat("word ", 1000), "", "…"},
	} {
		if got := Shape(c.text, []string{c.values}); got != c.want {
			t.Errorf("Shape(%.60q, %q) = %q, want %q", c.text, c.values, got, c.want)
		}
	}
}

func TestAShapeOfPerceiveHasTheSameShape(t *testing.T) {
	for _, text := range []string{"12:03:59", "Refreshing in 5s", "BTC 61,204.10 +0.3%", "Fri 25 Dec, 2:03 PM", "Page 1/20"} {
		if a, b := Shape(text, nil), Shape(perceive.Shape(text), nil); a != b {
			t.Errorf("%q has the shapes %q and %q", text, a, b)
		}
	}
}

func TestNoValueSurvives(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	alphabet := []rune(`qzxjQZXJéÉßİ山田0189 @/:.-"“%?&$!`)
	random := func(n int) string {
		runes := make([]rune, n)
		for i := range runes {
			runes[i] = alphabet[rng.IntN(len(alphabet))]
		}
		return strings.Join(strings.Fields(string(runes)), " ")
	}
	for range 5000 {
		value := "q" + random(2+rng.IntN(12)) + "zx"
		text := []string{"Saved ", "", "https://a.test/", "Saved:" + random(3)}[rng.IntN(4)] + value + random(rng.IntN(4))
		got := Shape(text, []string{random(rng.IntN(3)), value})
		if strings.Contains(got, value) || strings.ContainsAny(got, "0189") || !utf8.ValidString(got) || utf8.RuneCountInString(got) > maxShape {
			t.Fatalf("%q with the value %q has the shape %q", text, value, got)
		}
	}
}

func BenchmarkShape(b *testing.B) {
	values := []string{"Ann Lee", "ann@example.com", "2026-03-04", "Business", "Please leave it at the back door"}
	for b.Loop() {
		Shape("Booking 4711 saved for Ann Lee on Mar 4, 2026", values)
	}
}
