package safety

// Tier says how much supervision a run of a skill gets.
type Tier string

// The tiers, from the most supervised to the least.
const (
	Step    Tier = "STEP"    // each step is approved
	Confirm Tier = "CONFIRM" // one approval that shows the plan and its values
	Notify  Tier = "NOTIFY"  // a notice, with a moment to cancel
	Auto    Tier = "AUTO"    // nothing
)

// Trust counts the verified runs that stand to a skill's credit.
type Trust int

// The counts at which each tier begins.
const (
	confirmAt Trust = 1
	notifyAt  Trust = 3
	autoAt    Trust = 10
)

// Tier returns the supervision that t has earned.
func (t Trust) Tier() Tier {
	switch {
	case t >= autoAt:
		return Auto
	case t >= notifyAt:
		return Notify
	case t >= confirmAt:
		return Confirm
	}
	return Step
}

// Maturity names the skill's stage: DRAFT, VERIFIED or PRODUCTION.
func (t Trust) Maturity() string {
	switch t.Tier() {
	case Auto:
		return "PRODUCTION"
	case Notify:
		return "VERIFIED"
	}
	return "DRAFT"
}

// Repaired returns what is left of t once the skill has been repaired.
func (t Trust) Repaired() Trust { return min(t, confirmAt) }

// Demoted returns the start of the tier below, for a run whose effect was wrong.
func (t Trust) Demoted() Trust {
	switch t.Tier() {
	case Auto:
		return notifyAt
	case Notify:
		return confirmAt
	}
	return 0
}
