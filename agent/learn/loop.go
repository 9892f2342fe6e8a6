package learn

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/agent/transform"
)

// fold turns steps that were done for the first two or more rows of a list, or files
// of a folder, into a loop over all of them. Rows picked from further down are just those rows.
func (b *builder) fold() {
	steps := b.skill.Steps
	for first := range steps {
		for size := 1; first+2*size <= len(steps); size++ {
			var rounds []map[string]string // each later round's names, by the first's
			for at := first + size; at+size <= len(steps); at += size {
				names, ok := b.repeats(steps[first:first+size], steps[at:at+size])
				if !ok {
					break
				}
				rounds = append(rounds, names)
			}
			if len(rounds) > 0 && b.loop(first, size, rounds) {
				return
			}
		}
	}
}

// repeats reports whether some steps do what others did but for their values, and pairs the names of those.
func (b *builder) repeats(steps, again []skill.Step) (names map[string]string, ok bool) {
	names = map[string]string{}
	for i := range steps {
		x, y := steps[i].Names(), again[i].Names()
		if len(x) != len(y) {
			return nil, false
		}
		for k := range x {
			if paired, known := names[x[k]]; known && paired != y[k] {
				return nil, false
			}
			names[x[k]] = y[k]
		}
	}
	one, other := outline(steps, names), outline(again, nil)
	return names, reflect.DeepEqual(one, other)
}

// outline returns steps under other names, without what is only seen of them.
func outline(steps []skill.Step, names map[string]string) []skill.Step {
	s := (&skill.Skill{Steps: steps}).Clone()
	s.RenameParams(names)
	for i := range s.Steps {
		st := &s.Steps[i]
		st.Expect, st.Doubt, st.In.Dialog, st.In.Window = nil, "", "", ""
		for _, t := range st.Targets() {
			t.Evidence = ""
		}
	}
	return s.Steps
}

// loop makes a loop of rounds of steps, if one value goes through a list or a folder and the others follow from it.
func (b *builder) loop(first, size int, rounds []map[string]string) bool {
	s := b.skill.Clone()
	values := map[string][]string{} // of the parameters that differ, round by round
	for _, name := range slices.Sorted(maps.Keys(rounds[0])) {
		if s.Param(name) == nil || s.Param(name).Derived() {
			continue
		}
		var all []string
		for _, round := range append([]map[string]string{{name: name}}, rounds...) {
			if p := s.Param(round[name]); p != nil && p.Example != nil {
				all = append(all, *p.Example)
			}
		}
		if len(all) == len(rounds)+1 && len(slices.Compact(slices.Clone(all))) > 1 {
			values[name] = all
		} else if len(all) == len(rounds)+1 {
			s.Param(name).Pinned = true
		}
	}
	loop := &skill.Loop{First: first + 1, Last: first + size}
	if !b.overRows(loop, values, len(rounds)+1) && !overFiles(s, loop, values) {
		return false
	}
	for name, outs := range values {
		var examples []transform.Example
		for k, out := range outs {
			examples = append(examples, transform.Example{In: values[loop.Each][k : k+1], Out: out})
		}
		if learned, ok := transform.Learn(examples); ok && name != loop.Each {
			setRule(s.Param(name), []string{loop.Each}, learned)
		} else if name != loop.Each {
			return false // each round had a value of its own, which only a sheet could give
		}
	}
	s.Parameters = slices.DeleteFunc(s.Parameters, func(p skill.Param) bool { return p.Name == loop.Each })
	s.Steps, s.Loop = slices.Delete(s.Steps, first+size, first+size*(len(rounds)+1)), loop
	for i := range s.Steps[loop.Last:] { // what comes after cannot be about any one item
		for n, e := range s.Steps[loop.Last+i].Expect {
			s.Steps[loop.Last+i].Expect[n].Text = skill.Template(strings.ReplaceAll(string(e.Text), string(skill.Hole(loop.Each)), string(skill.AnyText)))
		}
	}
	if s.Prune(); s.Validate() != nil {
		return false
	}
	b.skill = s
	return true
}

// overRows reports whether each round began with the next row from the top, with more to come.
func (b *builder) overRows(loop *skill.Loop, values map[string][]string, rounds int) bool {
	t, size := b.skill.Steps[loop.First-1].Target, loop.Last-loop.First+1
	if t == nil || len(t.Where) != 1 || values[t.Where[0].Is.Names()[0]] == nil {
		return false
	}
	each, stays := t.Where[0].Is.Names()[0], false
	for k := range rounds {
		i := slices.IndexFunc(b.rows, func(c rowClick) bool { return c.step == loop.First-1+k*size })
		if i < 0 {
			return false
		}
		row := b.rows[i].row
		if stays = row.Index == k; !stays && (row.Index > 0 || k == 0) || row.Index == row.Of-1 {
			return false
		}
	}
	if loop.Each = each; stays {
		loop.Done = values[each]
	}
	return true
}

// overFiles reports whether the rounds took a folder's files of one kind in the order of their names.
func overFiles(s *skill.Skill, loop *skill.Loop, values map[string][]string) bool {
	for _, p := range s.Parameters {
		paths := values[p.Name]
		if p.Type != skill.FilePath || paths == nil {
			continue
		}
		folder, ending := filepath.Dir(paths[0]), filepath.Ext(paths[0])
		all, _ := skill.FilesIn(folder, ending) // a folder that cannot be read has no more files
		left := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { _, err := os.Stat(path); return err != nil })
		strays := slices.ContainsFunc(paths, func(path string) bool { return filepath.Dir(path) != folder || filepath.Ext(path) != ending })
		if strays || len(all) <= len(left) || !slices.Equal(all[:len(left)], left) {
			continue
		}
		name := (&builder{skill: s}).unusedName("folder")
		s.Parameters = append(s.Parameters, skill.Param{Name: name, Type: skill.FilePath, Example: &folder, Pinned: true})
		loop.Each, loop.Folder, loop.Ending, loop.Done = p.Name, skill.Hole(name), ending, left
		return true
	}
	return false
}
