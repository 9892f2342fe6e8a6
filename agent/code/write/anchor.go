package write

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Anchor replaces old in a body: its one occurrence, or with all every one. A body that lacks a final newline gains none.
func Anchor(body, old, replacement string, all bool) (string, error) {
	old, replacement = unixEnds(old), unixEnds(replacement)
	if old == "" && body != "" {
		return "", errors.New("the text to replace is empty; to insert, replace a neighbouring line with itself and the new text")
	}
	if old == replacement {
		return "", errors.New("the old and the new text are the same")
	}
	// The last line may be quoted with a newline that it does not have.
	whole := body
	if body != "" && !strings.HasSuffix(body, "\n") && strings.HasSuffix(old, "\n") && strings.TrimSpace(old) != "" {
		whole += "\n"
	}
	var lines []int
	for at, line := 0, 1; at <= len(whole) && len(lines) <= listed; at++ { // occurrences may overlap
		i := strings.Index(whole[at:], old)
		if i < 0 {
			break
		}
		line += strings.Count(whole[max(at-1, 0):at+i], "\n")
		lines, at = append(lines, line), at+i
	}
	switch {
	case len(lines) == 0:
		return "", fmt.Errorf("the text to replace is not in the file%s", nearest(Lines(body), Lines(old)))
	case len(lines) > 1 && !all:
		return "", fmt.Errorf("the text to replace is at lines %s; include more of what surrounds it, or replace all", list(lines))
	case len(whole)+strings.Count(whole, old)*(len(replacement)-len(old)) > MaxSize:
		return "", fmt.Errorf("the file would be larger than %d MiB", MaxSize>>20)
	}
	changed := strings.ReplaceAll(whole, old, replacement)
	if whole != body {
		changed = strings.TrimSuffix(changed, "\n")
	}
	return changed, nil
}

// listed is how many places an error names.
const listed = 8

func list(lines []int) string {
	var parts []string
	for _, n := range lines[:min(len(lines), listed)] {
		parts = append(parts, strconv.Itoa(n))
	}
	if len(lines) > listed {
		parts = append(parts, "…")
	}
	return strings.Join(parts, ", ")
}

// nearest says where lines are most like wanted, as the end of a sentence.
func nearest(lines, wanted []string) string {
	wanted = wanted[:min(len(wanted), 200)]
	offsets := map[string][]int{}
	for i, w := range wanted {
		offsets[squeeze(w)] = append(offsets[squeeze(w)], i)
	}
	// Each line that is the same but for spacing votes, by its length, for where the text starts.
	votes := make([]int, len(lines))
	for n, line := range lines {
		key := squeeze(line)
		for _, i := range offsets[key] {
			votes[max(n-i, 0)] += len(key)
		}
	}
	start := highest(votes)
	if start < 0 {
		start = likest(lines, strings.TrimSpace(strings.Join(wanted, "\n")))
	}
	if start < 0 {
		return ", and nothing is like it; read the file again"
	}
	found := lines[start:min(start+len(wanted), len(lines))]
	first := 0
	for first < len(found)-1 && found[first] == wanted[first] {
		first++
	}
	how := "differs"
	if squeeze(found[first]) == squeeze(wanted[first]) {
		how = "differs in white space"
	}
	var out strings.Builder
	fmt.Fprintf(&out, "; the nearest text starts at line %d, and line %d %s:", start+1, start+first+1, how)
	for i := max(first-3, 0); i < min(first+8, len(found)); i++ {
		fmt.Fprintf(&out, "\n%d\t%s", start+i+1, Clip(found[i], 300))
	}
	return out.String()
}

// likest finds the line that has most of the three-byte runs of text's first line, or returns -1 if none has half.
func likest(lines []string, text string) int {
	text, _, _ = strings.Cut(text[:min(len(text), 80)], "\n")
	shared := make([]int, len(lines))
	for n, line := range lines {
		for i := 3; i <= len(text); i++ {
			if strings.Contains(line, text[i-3:i]) {
				shared[n]++
			}
		}
	}
	if best := highest(shared); best >= 0 && 2*shared[best] >= len(text)-2 {
		return best
	}
	return -1
}

// highest returns the index of the first highest score, or -1 if none is above zero.
func highest(scores []int) int {
	best, top := -1, 0
	for i, score := range scores {
		if score > top {
			best, top = i, score
		}
	}
	return best
}

func squeeze(line string) string { return strings.Join(strings.Fields(line), "") }
