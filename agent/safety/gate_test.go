package safety

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

type trail struct {
	decisions []Decision
	err       error
}

func (a *trail) AuditDecision(_ Request, d Decision) error {
	a.decisions = append(a.decisions, d)
	return a.err
}

func newGate(audit *trail) *Gate {
	return &Gate{Audit: audit, Asked: func(Request) {}, Answered: func(Request, Decision) {}}
}

func TestWithNobodyAnswering(t *testing.T) {
	for name, c := range map[string]struct {
		kind      Kind
		policy    Policy
		cancelled bool
		auditErr  error
		want      Decision
	}{
		"a question times out":  {kind: AskRisk, want: Decision{Deny, ByTimeout}},
		"a notice passes":       {kind: Notice, want: Decision{Allow, ByTimeout}},
		"a notice is cancelled": {kind: Notice, cancelled: true, want: Decision{Deny, ByCancel}},
		"--yes":                 {kind: AskRisk, policy: Policy{Yes: true, NoInput: true}, want: Decision{Allow, ByYes}},
		"--no-input":            {kind: AskPlan, policy: Policy{NoInput: true}, want: Decision{Deny, ByNoInput}},
		"--no-input, a notice":  {kind: Notice, policy: Policy{NoInput: true}, want: Decision{Allow, ByTimeout}},
		"the audit fails":       {kind: AskPlan, policy: Policy{Yes: true}, auditErr: errors.New("disk full"), want: Decision{Answer: Deny}},
	} {
		synctest.Test(t, func(t *testing.T) {
			audit := &trail{err: c.auditErr}
			g := newGate(audit)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			wantErr := c.auditErr
			if c.cancelled {
				g.Asked, wantErr = func(Request) { cancel() }, context.Canceled
			}
			got, err := g.Ask(ctx, Request{Kind: c.kind}, c.policy, time.Minute)
			if got != c.want || !errors.Is(err, wantErr) || g.Waiting() != nil || len(audit.decisions) != 1 || c.auditErr == nil && audit.decisions[0] != got {
				t.Errorf("%s: %v, %v; audited %v; waiting %v", name, got, err, audit.decisions, g.Waiting())
			}
		})
	}
}

func TestTheFirstAnswerWins(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, offered := newGate(&trail{}), []Answer{Allow, Deny}
		var got Decision
		var all sync.WaitGroup
		all.Go(func() { got, _ = g.Ask(t.Context(), Request{Kind: AskPlan, Answers: offered}, Policy{}, time.Minute) })
		synctest.Wait()
		id := g.Waiting()[0].ID
		if g.Answer(id, Decision{Answer: Always}) == nil || !errors.Is(g.Answer("other", Decision{Answer: Allow}), ErrNotWaiting) {
			t.Error("an answer was taken that was not offered, or was for another request")
		}
		taken := make(chan Decision, 20)
		for i := range cap(taken) {
			all.Go(func() {
				if d := (Decision{offered[i%2], fmt.Sprint(i)}); g.Answer(id, d) == nil {
					taken <- d
				}
			})
		}
		if all.Wait(); len(taken) != 1 || <-taken != got {
			t.Errorf("decided %v, which was not the one answer taken", got)
		}
	})
}

func TestTiers(t *testing.T) {
	for trust, want := range map[Trust]string{
		0: "DRAFT STEP 0", 1: "DRAFT CONFIRM 0", 2: "DRAFT CONFIRM 0", 3: "VERIFIED NOTIFY 1", 9: "VERIFIED NOTIFY 1", 10: "PRODUCTION AUTO 3", 500: "PRODUCTION AUTO 3",
	} {
		if got := fmt.Sprintf("%s %s %d", trust.Maturity(), trust.Tier(), trust.Demoted()); got != want {
			t.Errorf("%d runs: maturity, tier and runs once demoted are %s, want %s", trust, got, want)
		}
	}
}
