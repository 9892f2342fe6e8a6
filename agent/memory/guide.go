package memory

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxGuide is how many bytes of a guide are read.
const maxGuide = 32 << 10

// Guide is a project's word to agents.
type Guide struct{ Path, Text string }

// Guides returns the AGENTS.md and FLAVOR.md of a folder and, within a git repository, of those above
// it; the outermost first. One that is a link to something outside the project is left out.
func Guides(dir string) (guides []Guide) {
	folders := []string{dir}
	for up := dir; ; up = filepath.Dir(up) {
		if _, err := os.Lstat(filepath.Join(up, ".git")); err == nil {
			break
		} else if up == filepath.Dir(up) {
			folders = folders[:1]
			break
		}
		folders = append(folders, filepath.Dir(up))
	}
	root, err := filepath.EvalSymlinks(folders[len(folders)-1])
	if err != nil {
		return nil
	}
	for _, folder := range slices.Backward(folders) {
		for _, name := range []string{"AGENTS.md", "FLAVOR.md"} {
			path := filepath.Join(folder, name)
			if text := readGuide(path, root); text != "" && !slices.ContainsFunc(guides, func(g Guide) bool { return g.Text == text }) {
				guides = append(guides, Guide{path, text})
			}
		}
	}
	return guides
}

func readGuide(path, root string) string {
	path, err := filepath.EvalSymlinks(path)
	if rel, _ := filepath.Rel(root, path); err != nil || !filepath.IsLocal(rel) || !strings.EqualFold(filepath.Ext(path), ".md") {
		return ""
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	data, _ := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), maxGuide+1)) // what could be read is used
	if len(data) > maxGuide {
		data = append(data[:maxGuide], "\n(It goes on; read the file for the rest.)"...)
	}
	return strings.TrimSpace(strings.ReplaceAll(strings.ToValidUTF8(string(data), "\uFFFD"), "\r\n", "\n"))
}
