package sdkcheck

import (
	"errors"
	"fmt"
	"go/constant"
	"go/token"
	"math"
	"regexp"
	"slices"
	"strings"
)

// checkConstant returns how a constant differs from the one that its trailing comment names.
func (s *sdk) checkConstant(c declared) error {
	name, macro := strings.CutPrefix(c.comment, "macro ")
	if !token.IsIdentifier(name) {
		return errors.New("its trailing comment must be Apple's name for it, or `macro NAME`, and nothing else")
	}
	values := s.values(name)
	_, variable := s.variables[name]
	switch {
	case variable:
		return fmt.Errorf("%s is a variable; bind it with a data tag", name)
	case macro && len(values) > 0:
		return fmt.Errorf("the metadata has %s; remove the word `macro`", name)
	case macro:
		return nil
	case len(values) == 0:
		return fmt.Errorf("there is no constant %s; write `macro %[1]s` if it is a #define, or see enumWords", name)
	case c.value.Kind() != constant.Int && c.value.Kind() != constant.Float:
		return fmt.Errorf("its value, %v, is not a number that its package alone determines", c.value)
	case !slices.ContainsFunc(values, func(want constant.Value) bool { return equal(c.value, want) }):
		return fmt.Errorf("%s is %v, not %v", name, values[0], c.value)
	}
	return nil
}

// equal allows for the metadata having stored unsigned numbers as signed ones.
func equal(got, want constant.Value) bool {
	if want.Kind() == constant.Float {
		a, _ := constant.Float64Val(got)
		b, _ := constant.Float64Val(want)
		return a == b
	}
	n, known := constant.Int64Val(want)
	same := func(v constant.Value) bool { return known && constant.Compare(got, token.EQL, v) }
	return same(want) || n < 0 && (same(constant.MakeUint64(uint64(n))) || n >= math.MinInt32 && same(constant.MakeUint64(uint64(uint32(n)))))
}

// values returns the value of the constant with a name; several if the name fits several equally well.
//
// Of kCGSessionEventTap the metadata keeps "Session", in CGEventTapLocation. So
// the name is cut in three in every way, and the outer parts must consist of the
// enumeration's own words. The longest middle wins, then the fewest words unused.
func (s *sdk) values(name string) (best []constant.Value) {
	if value, ok := s.constants[name]; ok {
		return []constant.Value{value}
	}
	for length := len(name); length > 0 && best == nil; length-- {
		fewest := math.MaxInt
		for start := 0; start+length <= len(name); start++ {
			before, after := strings.TrimPrefix(name[:start], "k"), name[start+length:]
			for _, m := range s.members[name[start:start+length]] {
				unused, ok := unusedWords(m.enum+enumWords(m.enum), before, after)
				if whole := length == len(name); !whole && (!ok || before == "") || unused > fewest {
					continue
				}
				if unused < fewest {
					fewest, best = unused, nil
				}
				best = append(best, constant.MakeInt64(m.value))
			}
		}
	}
	return best
}

// unusedWords counts the words of enum that are in neither affix. It reports
// whether the affixes begin as enum does and have no other words.
func unusedWords(enum, before, after string) (unused int, ok bool) {
	split := regexp.MustCompile(`[A-Z][^A-Z]*|[^A-Z]+`)
	words := split.FindAllString(enum, -1)
	if len(before) < 2 || !strings.HasPrefix(enum, before[:2]) {
		return 0, false
	}
	for _, word := range append(split.FindAllString(before, -1), split.FindAllString(after, -1)...) {
		i := slices.IndexFunc(words, func(own string) bool { return stem(own) == stem(word) })
		if i < 0 {
			return 0, false
		}
		words = slices.Delete(words, i, i+1)
	}
	return len(words), true
}

// stem makes one word of Flag and Flags, or of Activate and Activation.
func stem(word string) string {
	for _, ending := range []string{"s", "ing", "ion", "e"} {
		word = strings.TrimSuffix(word, ending)
	}
	return word
}
