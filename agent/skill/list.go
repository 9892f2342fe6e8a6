package skill

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/leap-app/leap/host"
)

// Items splits the value of a list: a JSON array of texts, or else texts between
// line breaks or, with none of those, between commas or semicolons. Since an item
// may have a comma in it, pieces that together spell one of known stay together.
func Items(value string, known []string) []string {
	var pieces, items []string
	if json.Unmarshal([]byte(value), &pieces) != nil {
		if strings.Contains(strings.TrimSpace(value), "\n") {
			pieces = strings.Split(value, "\n")
		} else {
			pieces = splitItems(value, known)
		}
	}
	for _, piece := range pieces {
		if piece = host.Tidy(piece); piece != "" && !slices.Contains(items, piece) {
			items = append(items, piece)
		}
	}
	return items
}

func splitItems(rest string, known []string) (pieces []string) {
	for rest != "" {
		rest = strings.TrimSpace(rest)
		n := strings.IndexAny(rest+",", ",;")
		for _, item := range known {
			if after, ok := strings.CutPrefix(rest, item); ok && len(item) > n && strings.IndexAny(strings.TrimSpace(after)+",", ",;") == 0 {
				n = len(item)
			}
		}
		pieces, rest = append(pieces, rest[:n]), strings.TrimLeft(rest[n:], " ,;")
	}
	return pieces
}

// JoinItems spells a list so that Items gives it back.
func JoinItems(items []string) string {
	if text := strings.Join(items, ", "); slices.Equal(Items(text, nil), items) {
		return text
	}
	data, _ := json.Marshal(items) // texts always can be
	return string(data)
}
