package command

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/leap-app/leap/host/perceive"
)

const (
	likely     = 0.5
	maxGuesses = 200
	// halfLife is after how many more commands one counts half.
	halfLife = 200
	// Context is how many previous commands a guess depends on.
	Context = 2
)

// Guess is a command that is more likely than not to be the next, once Typed has been typed.
type Guess struct{ Typed, Command string }

// Guesses returns what may follow the previous commands, the likeliest first. past is the timeline's
// commands, oldest first, with Place.Window telling shells apart. Nothing is kept between calls.
// No guess has a withheld part or more than one line.
func Guesses(past []perceive.Entry, previous []string) []Guess {
	chance, novel := chances(past, previous)
	known := make([]string, 0, len(chance))
	for command := range chance {
		known = append(known, command)
	}
	slices.Sort(known)
	before := make([]float64, len(known)+1) // the chance of all that sort before each
	for i, command := range known {
		before[i+1] = before[i] + chance[command]
	}
	var guesses []Guess
	for _, command := range known {
		if strings.ContainsFunc(command, func(r rune) bool { return !unicode.IsPrint(r) || r == '\uFFFD' }) {
			continue
		}
		for n := range command {
			first, _ := slices.BinarySearch(known, command[:n])
			end, _ := slices.BinarySearch(known, command[:n]+"\xff")
			// A new command begins as the other known ones do, or else strays a little with each character.
			share := min(1, (float64(end-first-1)+2*math.Pow(0.8, float64(n)))/float64(len(known)))
			if chance[command] >= likely*(before[end]-before[first]+novel*share) {
				guesses = append(guesses, Guess{command[:n], command})
				break
			}
		}
	}
	slices.SortStableFunc(guesses, func(a, b Guess) int { return cmp.Compare(chance[b.Command], chance[a.Command]) })
	return guesses[:min(len(guesses), maxGuesses)]
}

// chances returns how likely each known command is, and a new one. What followed a longer
// context counts for more the more often it did, and the fewer different commands did.
func chances(past []perceive.Entry, previous []string) (chance map[string]float64, novel float64) {
	var followed [Context + 1]map[string]float64
	for order := range followed {
		followed[order] = map[string]float64{}
	}
	lately := map[uint64][]string{}
	for i, e := range past {
		own := lately[e.Place.Window]
		for order := 0; order <= min(Context, len(own), len(previous)) && slices.Equal(own[len(own)-order:], previous[len(previous)-order:]); order++ {
			followed[order][e.Text] += math.Exp2(float64(i+1-len(past)) / halfLife)
		}
		lately[e.Place.Window] = append(own, e.Text)
	}
	chance, novel = map[string]float64{}, 1
	for _, weights := range followed {
		doubt := 1.0
		var seen float64
		for _, w := range weights {
			seen, doubt = seen+w, doubt+min(w, 1)
		}
		for command := range followed[0] {
			chance[command] = (weights[command] + doubt*chance[command]) / (seen + doubt)
		}
		novel *= doubt / (seen + doubt)
	}
	return chance, novel
}
