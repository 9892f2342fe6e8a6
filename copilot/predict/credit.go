package predict

import "math"

// credit is the log of the odds that the mixer has found patterns, and not accidents in random actions. It is earned
// by predicting better than the actions' shares alone do. Without it, a guess gets little more than its share.
type credit float64

const (
	firstCredit = -7
	leastCredit = -14
	mostCredit  = 40
	handicap    = 0.25 // for each event, so that luck does not add up
	cycleProof  = 13   // what two whole rounds of rare actions are worth
)

func (c *credit) learn(b *Ballot, next id) {
	winner := b.outcome(next)
	odds := winner.p / winner.usual
	if winner == b.other() {
		odds = min(max(odds, 0.7), 1) // a new action says little about the known ones
	}
	*c = min(max(*c+credit(math.Log(odds)-handicap), leastCredit), mostCredit)
}

// discount returns one factor for all the probabilities on a ballot, so that their order stays.
func (c credit) discount(best *candidate) float64 {
	belief := 1 / (1 + math.Exp(-float64(c)-best.proof()))
	// Votes that agree may all rest on one occasion, so near certainty takes several: five for over 0.95.
	ceiling := 1 - 1/float64(4+4*best.times)
	return min(belief+(1-belief)*min(1, best.usual/best.p), ceiling/best.p)
}

// proof is the credit that a candidate has of its own: by closing a cycle, or as a habit amid noise.
func (c *candidate) proof() float64 {
	proof := cycleProof * float64(c.signals[sigCycle]*c.signals[sigRare])
	if hits, misses := float64(c.hits), float64(c.misses); hits > misses {
		all := hits + misses
		odds := hits*math.Log(hits/all/c.usual) + misses*math.Log(max(misses, 1)/all/(1-c.usual))
		proof = max(proof, odds-4) // there are many pairs of actions to be lucky with
	}
	return proof
}
