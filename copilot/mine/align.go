package mine

import "slices"

const maxSkip = 20 // steps in a row that a repetition may lack or do elsewhere

// A match is one repetition of a typical sequence.
type match struct {
	Span
	hits  int     // the steps that it has, in any order
	whole bool    // it has the first and last steps
	exact bool    // it has all steps in order, and between them only what never happened again
	score float64 // against chance
}

// A link says that an event is a step, in the best reading of the timeline up to that event.
type link struct {
	at, step int
	total    float64 // of that reading
	previous int     // the link before in the same repetition, or missing
	earlier  int     // the last link of the repetition before, or missing
}

// align returns the repetitions of steps among the free events near places, which are sorted.
func (t *timeline) align(steps []action, places []int) []match {
	for i, a := range slices.Backward(steps) {
		t.stepsOf[a] = append(t.stepsOf[a], i)
	}
	var matches []match
	radius := longest(len(steps))
	to := 0 // where the last stretch ended
	for i, place := range places {
		if place < to || t.taken[place] {
			continue
		}
		from := place
		for from > max(place-radius, to) && !t.taken[from-1] {
			from--
		}
		end, rest := place, places[i:]
		for to = place; to < len(t.actions) && to <= end && !t.taken[to]; to++ {
			if len(rest) > 0 && rest[0] == to {
				if end, rest = to+radius, rest[1:]; len(rest) > 0 && rest[0] <= end+radius {
					end = max(end, rest[0]) // stretches that would overlap are one
				}
			}
		}
		matches = append(matches, t.alignStretch(steps, from, to)...)
	}
	for _, a := range steps {
		t.stepsOf[a] = t.stepsOf[a][:0]
	}
	return matches
}

// longest is the most events that one repetition of n steps may spread over.
func longest(n int) int { return 3*n + 8 }

// alignStretch returns the repetitions in the free events from from up to to.
func (t *timeline) alignStretch(steps []action, from, to int) []match {
	chains := t.chains(steps, from, to)
	var matches []match
	for i, chain := range chains {
		limit := to
		if i+1 < len(chains) {
			limit = chains[i+1][0].at
		}
		if m, ok := t.complete(steps, chain, from, limit); ok {
			matches, from = append(matches, m), m.Last+1
		}
	}
	return matches
}

// chains returns the best reading of a stretch as repetitions whose steps are in the typical order, with other
// events between and inside them.
func (t *timeline) chains(steps []action, from, to int) [][]link {
	links := t.links[:0]
	latest := slices.Repeat([]int{missing}, len(steps)) // by step: its link that is best to go on from
	edge, widest := max(1, len(steps)/3), min(max(reach, len(steps)/2), maxGap)
	best, end := 0.0, missing // the best reading whose repetitions have all ended, and its last link
	for at := from; at < to; at++ {
		a, before, earlier := t.actions[at], best, end
		t.budget--
		for _, step := range t.stepsOf[a] { // the last first, so that no event follows itself
			t.budget -= min(step, maxSkip)/2 + 1
			l, ok := link{at, step, before - skipCost(step), missing, earlier}, step <= edge
			for s := step - 1; s >= max(step-1-maxSkip, 0); s-- {
				if latest[s] == missing || at-links[latest[s]].at-1 > widest {
					continue
				}
				p := &links[latest[s]]
				if total := p.total - t.gapCost[at-p.at-1] - skipCost(step-s-1); !ok || total > l.total {
					l.total, l.previous, l.earlier, ok = total, latest[s], p.earlier, true
				}
			}
			if !ok {
				continue
			}
			l.total += max(t.weight[a], missCost)
			if i := latest[step]; i != missing && at-links[i].at <= widest && links[i].total-t.gapCost[at-links[i].at] > l.total {
				continue
			}
			latest[step], links = len(links), append(links, l)
			if rest := len(steps) - 1 - step; rest <= edge && l.total-skipCost(rest) > best {
				best, end = l.total-skipCost(rest), latest[step]
			}
		}
	}
	t.links = links
	var chains [][]link
	for ; end != missing; end = links[end].earlier {
		var chain []link
		for i := end; i != missing; i = links[i].previous {
			chain = append(chain, links[i])
		}
		slices.Reverse(chain)
		chains = append(chains, chain)
	}
	slices.Reverse(chains)
	return chains
}

// complete adds to a chain the steps that were done in another order, within from and to, and says whether that
// makes a repetition.
func (t *timeline) complete(steps []action, chain []link, from, to int) (match, bool) {
	n := len(steps)
	m := match{Span: Span{chain[0].at, chain[len(chain)-1].at}, hits: len(chain)}
	done := make([]bool, n)
	t.pass++
	for i, l := range chain {
		done[l.step], t.used[l.at] = true, t.pass
		if m.score += t.weight[steps[l.step]] - perStepCost; i > 0 {
			m.score -= t.gapCost[l.at-chain[i-1].at-1]
		}
	}
	m.exact = len(chain) == n && t.oneOffs(m.First, m.Last+1) == m.Last+1-m.First-n
	claim := func(at int) {
		for _, step := range t.stepsOf[t.actions[at]] {
			if !done[step] && t.used[at] != t.pass {
				done[step], t.used[at] = true, t.pass
				m.hits, m.First, m.Last = m.hits+1, min(m.First, at), max(m.Last, at)
				m.score += t.weight[steps[step]] - missCost
			}
		}
	}
	for at := m.First; at < to && at <= m.Last+2; at++ {
		claim(at)
	}
	for at := m.First; at >= from && at >= m.First-2; at-- {
		claim(at)
	}
	head, tail := slices.Index(done, true), 0 // the steps that it lacks at each end
	for _, d := range done {
		if tail++; d {
			tail = 0
		} else if tail == 1 {
			m.score -= missCost
		} else {
			m.score -= missOnCost
		}
	}
	m.whole = max(head, tail) <= n/10
	underWay := m.Last == len(t.actions)-1 && tail > n/20
	enough := m.hits >= minActions && 10*m.hits >= 7*n && max(head, tail) <= max(1, n/5)
	return m, enough && !underWay && m.Last-m.First < longest(n)
}
