package locate

import (
	"unicode"
	"unicode/utf8"
)

// A bag holds the first words of some texts, as hashes, so that thousands can be compared without allocating.
type bag struct {
	hashes [64]uint32
	n      int
	seen   uint64 // a bit for each hash, by which most strangers are told at once
}

const fnvBasis, fnvPrime = 2166136261, 16777619

// fill replaces the bag's words by those of texts, in lower case. A word is a
// run of letters; a capital after a small letter begins a new one, as in an
// identifier, and so does each ideograph. A plural's s is left out, and so are
// digits, which count, date and number things.
func (b *bag) fill(texts ...string) *bag {
	b.n, b.seen = 0, 0
	for _, text := range texts {
		hash, stem, small := uint32(fnvBasis), uint32(fnvBasis), false
		for _, r := range text {
			if r < 'a' || r > 'z' {
				capital, foreign := 'A' <= r && r <= 'Z', r >= utf8.RuneSelf && unicode.IsLetter(r)
				if !capital && !foreign || capital && small || foreign && unicode.Is(unicode.Han, r) {
					b.add(stem)
					hash, stem = fnvBasis, fnvBasis
				}
				if small = false; !capital && !foreign {
					continue
				}
				r = unicode.ToLower(r)
			} else {
				small = true
			}
			if hash = (hash ^ uint32(r)) * fnvPrime; r != 's' {
				stem = hash
			}
		}
		b.add(stem)
	}
	return b
}

func (b *bag) add(hash uint32) {
	if hash != fnvBasis && b.n < len(b.hashes) {
		b.hashes[b.n], b.seen = hash, b.seen|1<<(hash%64)
		b.n++
	}
}

// share returns the share of the two bags' words that both have, or unknown if either is empty.
func (b *bag) share(o *bag) float64 {
	if b.n == 0 || o.n == 0 {
		return unknown
	}
	pairs, paired := 0, uint64(0)
	for _, h := range o.hashes[:o.n] {
		if b.seen&(1<<(h%64)) == 0 {
			continue
		}
		for i, mine := range b.hashes[:b.n] {
			if mine == h && paired&(1<<i) == 0 {
				pairs, paired = pairs+1, paired|1<<i
				break
			}
		}
	}
	return 2 * float64(pairs) / float64(b.n+o.n)
}
