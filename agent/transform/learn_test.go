package transform

import "testing"

func TestLearnsAFirstName(t *testing.T) {
	l, ok := Learn([]Example{{[]string{"Ann Lee"}, "Ann"}})
	if got := l.Rule.Describe([]string{"name"}); !ok || !l.Strong || got != "the first word of name" {
		t.Fatalf("learned %q, ok %v, strong %v", got, ok, l.Strong)
	}
}
