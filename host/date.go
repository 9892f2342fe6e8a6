package host

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Segment is one spinner of a Date, in the order that the locale shows them.
// Its range says what it stands for, in any language.
type Segment struct {
	Ref      Ref
	Min, Max int
	Value    int
	Blank    bool
	Focused  bool
}

type unit int

const (
	year unit = iota
	month
	day
	hour
	minute
	second
	half // 1 before noon, 2 after
	units
)

// unitsOf names each segment. A field with a limited range (a min or max date)
// narrows the ranges too, so what is left over is told by elimination.
func unitsOf(segs []Segment, format string) []unit {
	out := make([]unit, len(segs))
	dateParts := map[string]int{"time": 0, "month": 2}
	n, ok := dateParts[format]
	if !ok {
		n = min(3, len(segs))
	}
	seenDay := false
	for _, s := range segs[:min(n, len(segs))] {
		seenDay = seenDay || s.Max > 12 && s.Max <= 31
	}
	next, seenMonth := hour, false
	for i, s := range segs {
		switch {
		case i >= n && s.Min == 1 && s.Max == 2:
			out[i] = half
		case i >= n:
			out[i], next = next, min(next+1, second)
		case s.Max > 31:
			out[i] = year
		case s.Max > 12 || seenMonth && !seenDay:
			out[i] = day
		default:
			out[i], seenMonth = month, true
		}
	}
	return out
}

// JoinDate gives the ISO 8601 value of a Date, or "" while a segment is blank.
func JoinDate(segs []Segment, format string) string {
	var v [units]int
	var has [units]bool
	for i, u := range unitsOf(segs, format) {
		if segs[i].Blank {
			return ""
		}
		v[u], has[u] = segs[i].Value, true
	}
	if has[half] {
		v[hour] = v[hour]%12 + 12*(v[half]-1)
	}
	var b strings.Builder
	for u, layout := range []string{"%04d", "-%02d", "-%02d", "T%02d", ":%02d", ":%02d"} {
		if has[u] {
			fmt.Fprintf(&b, layout, v[u])
		}
	}
	return strings.TrimPrefix(b.String(), "T")
}

// SplitDate gives the text to type into each segment so that JoinDate returns iso.
func SplitDate(segs []Segment, format, iso string) ([]string, error) {
	m := regexp.MustCompile(`^(?:(\d{4})-(\d\d)(?:-(\d\d))?)?T?(?:(\d\d):(\d\d)(?::(\d\d))?)?$`).FindStringSubmatch(iso)
	if m == nil {
		return nil, fmt.Errorf("%q is not an ISO 8601 date or time", iso)
	}
	parts := append(m[1:], "")
	kinds := unitsOf(segs, format)
	for _, u := range kinds {
		if h, err := strconv.Atoi(parts[hour]); u == half && err == nil {
			parts[half] = []string{"a", "p"}[h/12%2]
			parts[hour] = fmt.Sprintf("%02d", (h+11)%12+1)
		}
	}
	out := make([]string, len(segs))
	for i, u := range kinds {
		if out[i] = parts[u]; out[i] == "" {
			return nil, fmt.Errorf("%q lacks a part that the field asks for", iso)
		}
	}
	return out, nil
}
