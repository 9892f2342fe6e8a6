package skill

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// MaxRounds is the most times that a Loop goes round.
const MaxRounds = 1000

// Loop repeats some steps for every row of a list, or every file in a folder.
type Loop struct {
	First int `yaml:"first"` // steps, counted from 1
	Last  int `yaml:"last"`
	// Each is the variable that holds a round's item: a file's path, or else the
	// text by which the first step's target is told from its like.
	Each   string   `yaml:"each"`
	Folder Template `yaml:"folder,omitempty"`
	Ending string   `yaml:"ending,omitempty"` // of the files that count, such as ".pdf"
	// Done are the items that the demonstration, or a run that was cut short, has dealt
	// with. The next run carries on after them, and forgets them at the end.
	Done []string `yaml:"done,omitempty,flow"`
}

// Describe says what the loop goes through.
func (l *Loop) Describe(v Values) string {
	what := "row of the list"
	if l.Folder != "" {
		what = fmt.Sprintf("%s file in %s", l.Ending, Plain(l.Folder.Expand(v)))
	}
	if l.First == l.Last {
		return fmt.Sprintf("Step %d is done for every %s, as %s", l.First, what, Hole(l.Each))
	}
	return fmt.Sprintf("Steps %d to %d are done for every %s, as %s", l.First, l.Last, what, Hole(l.Each))
}

// Has reports whether step i, counted from 0, is repeated. A nil Loop has none.
func (l *Loop) Has(i int) bool { return l != nil && i >= l.First-1 && i < l.Last }

func (s *Skill) validateLoop() error {
	l := s.Loop
	switch {
	case l == nil:
		return nil
	case l.First < 1 || l.Last < l.First || l.Last > len(s.Steps):
		return fmt.Errorf("first and last must be steps from 1 to %d, in that order", len(s.Steps))
	case !isName(l.Each) || s.Param(l.Each) != nil:
		return fmt.Errorf("%q cannot be a variable's name", l.Each)
	case slices.ContainsFunc(l.Folder.Names(), func(name string) bool { return s.Param(name) == nil || s.Param(name).Secret() }):
		return errors.New("its folder can only name a parameter that is no secret")
	}
	if t := s.Steps[l.First-1].Target; l.Folder == "" && (t == nil || len(t.Where) != 1 || t.Where[0].Is != Hole(l.Each)) {
		return fmt.Errorf("it needs a folder, or a first step whose target is where one cell is %s", Hole(l.Each))
	}
	return nil
}

// FilesIn lists a folder's files with an ending, in the order of their names. Hidden ones do not count.
func FilesIn(folder, ending string) (paths []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, e := range entries {
		if !e.IsDir() && e.Name()[0] != '.' && strings.EqualFold(filepath.Ext(e.Name()), ending) {
			paths = append(paths, filepath.Join(folder, e.Name()))
		}
	}
	return paths, err
}
