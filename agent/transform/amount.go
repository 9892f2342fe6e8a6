package transform

import (
	"math/big"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A style is a way to write a number.
type style struct {
	group, point string
	places       int
}

// The places of a style that does not round.
const (
	asWritten = -1 // the decimals that the number has
	asNeeded  = -2 // those without the final zeros
)

// readStyle reads "0", "0.00", "0,*", "0.#" or "#,##0.00".
func readStyle(s string) (st style, ok bool) {
	if rest, grouped := strings.CutPrefix(s, "#"); grouped {
		if st.group, s, ok = strings.Cut(rest, "##"); !ok || utf8.RuneCountInString(st.group) != 1 {
			return st, false
		}
	}
	if s, ok = strings.CutPrefix(s, "0"); !ok || s == "" {
		return st, ok
	}
	st.point, st.places = s[:1], len(s)-1
	if s[1:] == "*" {
		st.places = asWritten
	} else if s[1:] == "#" {
		st.places = asNeeded
	} else if st.places == 0 || st.places > 12 || strings.Trim(s[1:], "0") != "" {
		return st, false
	}
	return st, (st.point == "." || st.point == ",") && st.point != st.group
}

// An amount is an exact number, as it was written.
type amount struct {
	negative        bool
	units, decimals string
}

const notNumber misfit = "it is not a number of that form"

// readAmount reads a number with its sign, currency symbol and thousands marks. Accountants' brackets make it negative.
func readAmount(s, point string) (a amount, err error) {
	from, to := strings.IndexFunc(s, isDigit), strings.LastIndexFunc(s, isDigit)+1
	if from < 0 || to-from > 60 {
		return a, notNumber
	}
	if strings.HasSuffix(s[:from], point) {
		from--
	}
	switch strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Sc, r) || r == '%' {
			return -1
		}
		return r
	}, s[:from]+"0"+s[to:]) {
	case "0", "+0":
	case "-0", "−0", "0-", "(0)":
		a.negative = true
	default:
		return a, notNumber
	}
	units, decimals, pointed := strings.Cut(s[from:to], point)
	if pointed && !only(decimals, isDigit) {
		return a, notNumber
	}
	groups := []string{units}
	if i := strings.IndexFunc(units, isMark); i > 0 && strings.ContainsRune(".,' ’\u00a0\u202f", firstRune(units[i:])) {
		groups = strings.Split(units, string(firstRune(units[i:])))
	}
	for i, g := range groups {
		lakhs := len(g) == 2 && i < len(groups)-1 && point == "."
		if units != "" && !only(g, isDigit) || i > 0 && len(g) != 3 && !lakhs || len(groups) > 1 && i == 0 && (len(g) > 3 || g[0] == '0') {
			return a, notNumber
		}
	}
	a.units, a.decimals = strings.Join(groups, ""), decimals
	return a, nil
}

// write moves the point shift places to the right, and rounds halves away from zero.
func (a amount) write(shift int, st style) string {
	digits, _ := new(big.Int).SetString("0"+a.units+a.decimals, 10)
	places := len(a.decimals) - shift
	scale := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(places, -places))), nil)
	value := new(big.Rat).SetFrac(digits, scale)
	if places < 0 {
		value.SetInt(digits.Mul(digits, scale))
	}
	if st.places >= 0 {
		places = st.places
	}
	units, decimals, _ := strings.Cut(value.FloatString(max(places, 0)), ".")
	if st.places == asNeeded {
		decimals = strings.TrimRight(decimals, "0")
	}
	zero := strings.Trim(units+decimals, "0") == ""
	for i := len(units) - 3; i > 0; i -= 3 {
		units = units[:i] + st.group + units[i:]
	}
	if decimals != "" {
		units += st.point + decimals
	}
	if a.negative && !zero {
		return "-" + units
	}
	return units
}

func restyle(s, point string, shift int, form string) (string, error) {
	a, err := readAmount(s, point)
	if err != nil {
		return "", err
	}
	st, _ := readStyle(form)
	return a.write(shift, st), nil
}

func sayAmount(s, point string, shift int, form string) string {
	if point == "," {
		s += " (with a decimal comma)"
	}
	if shift > 0 {
		s += " times 1" + strings.Repeat("0", shift)
	} else if shift < 0 {
		s += " divided by 1" + strings.Repeat("0", -shift)
	}
	st, _ := readStyle(form)
	sample := amount{units: "1234", decimals: "25"}.write(0, st)
	switch st.places {
	case asWritten:
		return s + " written like " + sample
	case asNeeded:
		return s + " written like " + sample + ", without final zeros"
	}
	return s + " rounded and written like " + sample
}
