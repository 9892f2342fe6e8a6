package predict

import (
	"cmp"
	"fmt"
)

// The kinds of reason, the weakest first.
const (
	byRecency = iota
	byLikeness
	byFewTimes
	byExtra
	byStreak
	byMostTimes
)

// A reason is put in words only for the few candidates that become guesses.
type reason struct {
	kind      int
	length    int // of the context
	times, of int
	text      string
}

// explain keeps the better reason: the stronger kind, and then the longer context.
func (c *candidate) explain(r reason) {
	if r.kind > c.why.kind || r.kind == c.why.kind && r.length > c.why.length {
		c.why = r
	}
}

func (r reason) String() string {
	followed := "it followed the same action"
	if r.length > 1 {
		followed = fmt.Sprintf("it followed the same %d actions", r.length)
	}
	switch {
	case r.kind == byRecency:
		return "it was done recently"
	case r.kind == byLikeness:
		return "it came next in similar situations"
	case r.kind == byExtra:
		return cmp.Or(r.text, "a model expects it")
	case r.kind == byStreak && r.times == 1:
		return followed + " last time"
	case r.kind == byStreak:
		return fmt.Sprintf("%s the last %d times", followed, r.times)
	case r.times == 1:
		return fmt.Sprintf("%s 1 time of %d", followed, r.of)
	}
	return fmt.Sprintf("%s %d times of %d", followed, r.times, r.of)
}
