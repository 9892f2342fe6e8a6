package predict

const rankSignals = 4

// The signals are the kinds of vote that a candidate can get. Each is 0 where it has nothing to say.
const (
	sigOther   = iota // it stands for all actions that are not on the ballot
	sigUsual          // its share of all actions in the long run
	sigShare          // of the last hundred or so
	sigLately         // of the last few dozen
	sigJustNow        // of the last few
	sigAge            // events since it was done
	sigIdle           // seconds since then
	sigEarly          // it is not due yet, going by its usual gap
	sigBusy           // time spent on it lately
	sigSettled        // the person last dwelt on it

	// L0
	sigStreak       // how often in a row it followed the longest match
	sigTrust        // how well such matches have done lately
	sigRare         // the match is unlikely to be chance
	sigCycle        // the last actions are the second round of a cycle
	sigLongCycle    // that cycle has four different actions or more
	sigMissed       // it was expected a step ago, in a routine, and did not come
	sigMissedBefore // two steps ago

	sigBlend // L1: its chance after the last 1 to 4 actions, each backing off to the one shorter

	sigSimilar // L2: it followed similar situations
	sigNearest // the most similar

	sigExtra // L3

	sigRank                            // it is the last action; the next few signals are for those before
	sigContext = sigRank + rankSignals // L1: one signal for each context
	signals    = sigContext + contexts
)

// prior returns a signal's weight before any event, and the variance of that belief.
func prior(signal int) (weight, variance float64) {
	switch signal {
	case sigOther:
		return -1, 0.5
	case sigUsual:
		return 0.1, 0.02
	case sigShare:
		return 0.4, 0.02
	case sigAge:
		return -0.1, 0.03
	case sigEarly:
		return 0.1, 0.03
	case sigLately, sigJustNow:
		return -0.05, 0.03
	case sigBusy:
		return 0.15, 0.03
	case sigIdle:
		return -0.05, 0.03
	case sigSettled:
		return 0, 0.03
	case sigRank: // in some logs nothing ever repeats, and in others much does
		return 0, 16
	case sigRank + 1:
		return 0.5, 0.1
	case sigRank + 2, sigRank + 3:
		return 0.3, 0.1
	case sigStreak:
		return 0.1, 0.03
	case sigTrust:
		return 0.02, 0.02
	case sigRare:
		return 0.5, 0.3
	case sigCycle, sigLongCycle:
		return 1.2, 0.3
	case sigMissed, sigMissedBefore:
		return 1.2, 0.8
	case sigBlend:
		return 0.25, 0.02
	case sigNearest:
		return 0.15, 0.01
	case sigSimilar:
		return 0.07, 0.01
	case sigExtra:
		return 0.3, 0.1
	}
	return 0.06, 0.003
}
