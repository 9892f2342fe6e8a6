package loop

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/leap-app/leap/agent/llm"
	"github.com/leap-app/leap/agent/tools"
)

// A round is one reply of the model, with its calls. A task shows how hard it
// is as it goes, and the budget grows with that.
const (
	usualRounds = 16
	// A round earns rounds: more than it cost if a new call worked, and less if only a failure or a result was new.
	forProgress = 1.5
	forFriction = 0.5
	forTask     = 4 // of the plan at its longest
	// After so many rounds in a row with nothing new, the model is warned, and the turn halted.
	warnAfter  = 3
	stallAfter = 6
)

// budget decides how long a turn may go on.
type budget struct {
	start, limit int
	spent        int
	earned       float64
	tasks        int

	seed   maphash.Seed
	seen   map[uint64]bool // calls, and calls with their results
	called bool            // in this round
	worth  float64         // the most that a call of this round earned
	idle   int             // rounds in a row with nothing new
}

func newBudget(start, limit int) budget {
	return budget{start: cmp.Or(start, usualRounds), limit: limit, seed: maphash.MakeSeed(), seen: map[uint64]bool{}}
}

// saw takes note of a call of this round.
func (b *budget) saw(call llm.Call, step tools.Step) {
	fresh := func(text string) bool {
		sum := maphash.String(b.seed, text)
		defer func() { b.seen[sum] = true }()
		return !b.seen[sum]
	}
	newCall, newResult := fresh(call.Name+call.Arguments), fresh(call.Name+call.Arguments+"\x00"+step.Text)
	switch b.called = true; {
	case newCall && step.Outcome == tools.Done:
		b.worth = forProgress
	case newResult:
		b.worth = max(b.worth, forFriction)
	}
}

// plan takes note of how many tasks the plan has.
func (b *budget) plan(tasks int) { b.tasks = max(b.tasks, tasks) }

// renew gives a fresh start to a turn that the person has added to.
func (b *budget) renew() {
	b.earned, b.idle, b.called = max(b.earned, float64(b.spent)), 0, false
	clear(b.seen)
}

// spend begins a round. It returns a warning for the model, or why there may be no more rounds.
func (b *budget) spend() (warning string, err error) {
	if b.worth > 0 {
		b.idle = 0
	} else if b.called {
		b.idle++
	}
	b.earned, b.worth, b.called = b.earned+b.worth, 0, false
	switch {
	case b.idle >= stallAfter:
		return "", fmt.Errorf("the agent has stalled: %d rounds in a row repeated earlier calls, with the same results", b.idle)
	case b.spent >= b.limit:
		return "", fmt.Errorf("the agent has used all %d rounds that it may", b.limit)
	case b.spent >= b.start+int(b.earned)+forTask*b.tasks:
		return "", fmt.Errorf("the agent has used %d rounds, and too few of them got anywhere", b.spent)
	case b.idle == warnAfter:
		warning = "You are repeating calls and getting the same results. Try something different, or answer with what you have."
	}
	b.spent++
	return warning, nil
}

// Calibrate returns the budget to begin with, from the rounds that earlier turns took: enough for four in five of them, and half again.
func Calibrate(past []int) int {
	const fewest = 5
	if len(past) < fewest {
		return usualRounds
	}
	return min(max(slices.Sorted(slices.Values(past))[len(past)*4/5]*3/2, usualRounds/2), usualRounds*4)
}
