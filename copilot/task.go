package copilot

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

// taskLife is how long after its last round a task is still taken to be under way.
const taskLife = 30 * time.Minute

func (a *Advisor) task(s Situation, site string) *task {
	t, known := a.tasks[site]
	if !known {
		kept := lessons{}
		t = taskIn(s.Moments, site, a.lessons, kept)
		if a.tasks[site] = t; len(kept) > 0 {
			a.lessons = kept
		}
	}
	if t == nil || s.Now.Sub(t.last[len(t.last)-1].At) > taskLife {
		return nil
	}
	return t
}

func (a *Advisor) binding(t *task, tables []*Table) *binding {
	for _, table := range tables {
		b, known := a.bindings[bound{t, table}]
		if !known {
			b = t.bind(table)
			a.bindings[bound{t, table}] = b
		}
		if b != nil {
			return b
		}
	}
	return nil
}

// lastTask returns the task that was last worked on, in whatever site.
func (a *Advisor) lastTask(s Situation) *task {
	const mostSites = 3
	var sites []string
	for _, m := range slices.Backward(s.Moments) {
		if site := Site(m.Place); m.Kind == perceive.Set && !m.inBrowser() && !slices.Contains(sites, site) && len(sites) < mostSites {
			if sites = append(sites, site); a.task(s, site) != nil && a.task(s, site).fetches(s.Moments) {
				return a.task(s, site)
			}
		}
	}
	if sites == nil {
		return nil
	}
	return a.task(s, sites[0])
}

// fetches reports whether a task's values come from somewhere else: they were pasted.
func (t *task) fetches(moments []Moment) bool {
	site := Site(t.last[0].Place)
	return slices.ContainsFunc(moments, func(m Moment) bool {
		return Site(m.Place) == site && len(m.Pastes)+len(m.Reworked) > 0 && t.last[len(t.last)-1].At.Sub(m.At) < taskLife
	})
}

// Source returns the window that the values of the task in front were copied from, and a number that changes with each round.
func (a *Advisor) Source(s Situation) (window uint64, rounds int) {
	a.Learn(s.Moments, s.Version)
	if t := a.task(s, Site(s.place())); t != nil && t.fetches(s.Moments) {
		for _, m := range slices.Backward(s.Moments) {
			if m.Copied != nil {
				return m.Place.Window, len(t.done)
			}
		}
	}
	return 0, 0
}

// forTasks returns the hints for a task that is being repeated.
func (a *Advisor) forTasks(s Situation) (hints []Hint) {
	t := a.task(s, Site(s.place()))
	if t == nil {
		if last := s.Moments[max(len(s.Moments)-1, 0):]; len(last) == 1 && last[0].Copied != nil { // the person may have just copied the rows
			if h, err := a.Remaining(s); err == nil {
				return []Hint{h}
			}
		}
		return nil
	}
	b := a.binding(t, s.Tables)
	values, why := t.upcoming(b)
	p := certainty(len(t.done))
	if b != nil && b.done == nil {
		p = certainty(1)
	}
	if field, empty := emptyField(s); empty {
		past := fillings(s.Moments, s.place(), field)
		if i := slices.IndexFunc(t.skill.Steps, func(st skill.Step) bool { return t.fills(&st, field) }); i >= 0 && past != nil {
			name := t.skill.Steps[i].Value.Names()[0]
			if h, ok := filling(s, field, past[len(past)-1], values[name]); ok {
				if h.P, h.Why = p, fmt.Sprintf("you entered it in each of the last %d rounds", len(t.done)); b != nil && b.readings[name] != nil {
					h.Why, h.Save = why, max(h.Save, fetchTime)
				}
				h.opens = len(t.begun) == 0
				hints = append(hints, h)
			}
		}
	}
	rest, err := t.remaining(b)
	switch {
	case err == nil:
		rest.P = p
		hints = append(hints, rest)
	case t.fetches(s.Moments) && (b == nil || !b.table.Whole && len(b.left) > 0) && len(t.begun) == 0:
		hints = append(hints, Hint{Kind: Ask, Key: "ask|" + t.id, Text: "Copy all the rows, and Leap can do the rest", P: certainty(1), Save: clickTime,
			Why: fmt.Sprintf("you have copied %d records into this form", len(t.done))})
	}
	if h, ok := t.finishing(values); ok && t.stillFilled(s.Scene) {
		h.P, h.Why = p, fmt.Sprintf("you went on like this in each of the last %d rounds", len(t.done))
		hints = append(hints, h)
	}
	return hints
}

// fills reports whether a step puts one parameter into a field.
func (t *task) fills(st *skill.Step, field host.Element) bool {
	names := st.Value.Names()
	if st.Do != skill.Fill || len(names) != 1 || st.Value != skill.Hole(names[0]) {
		return false
	}
	seen := t.skill.Evidence[st.Target.Evidence]
	return seen.Role == field.Role && seen.Label == field.Label && seen.Field == field.Field && (seen.Twins == 0 || seen.Field != "")
}

// row returns the row of a table that the round under way is about, or -1.
func (t *task) row(b *binding) int {
	if b == nil {
		return -1
	}
	at := slices.IndexFunc(b.left, func(row int) bool {
		for name, entered := range t.begun {
			if value, ok := b.value(name, row); ok && host.Tidy(value) != host.Tidy(entered) && entered != "" {
				return false
			}
		}
		return true
	})
	if at < 0 {
		return -1
	}
	return b.left[at]
}

// valuesOf returns the values that are beyond doubt for a row, which is -1 if there is none.
func (t *task) valuesOf(b *binding, row int) skill.Values {
	values := skill.Values{}
	for _, p := range t.skill.Parameters {
		if b != nil && b.readings[p.Name] != nil {
			if row >= 0 {
				if value, ok := b.value(p.Name, row); ok {
					values[p.Name] = value
				}
			}
		} else if !t.varies(p.Name) {
			values[p.Name] = t.done[0][p.Name]
		}
	}
	return values
}

// upcoming returns what is known of the values of the round under way, and says where a table has them.
func (t *task) upcoming(b *binding) (values skill.Values, why string) {
	row := t.row(b)
	if row >= 0 {
		why = fmt.Sprintf("it is in row %d of %s, which comes next", row+1, b.table.From)
	}
	return t.valuesOf(b, row), why
}

// effort is how long one round took by hand.
func (t *task) effort() time.Duration {
	return max(min(t.last[len(t.last)-1].At.Sub(t.last[0].At), 5*time.Minute), time.Duration(len(t.skill.Steps))*clickTime)
}

// finishing is the hint to do what is left of the round under way, if all of its values are known.
func (t *task) finishing(known skill.Values) (Hint, bool) {
	values, left := maps.Clone(known), t.skill.Clone()
	maps.Copy(values, t.begun)
	if left.Steps, left.Start = left.Steps[t.next:], ""; t.next == 0 || len(left.Steps) == 0 {
		return Hint{}, false
	}
	h := Hint{Kind: Finish, Key: "finish|" + t.id, Skill: left, Values: values, Harmless: true, Save: time.Duration(len(left.Steps)) * clickTime}
	var texts []string
	for i := range left.Steps {
		st := &left.Steps[i]
		if slices.ContainsFunc(st.Names(), func(name string) bool { _, ok := values[name]; return !ok }) || st.Optional {
			return Hint{}, false
		}
		texts, h.Harmless = append(texts, st.Describe(values)), h.Harmless && !st.Commits
	}
	if h.Text = texts[0]; len(texts) > 1 {
		h.Text = "Finish: " + strings.Join(texts, ", ")
	}
	h.Did = t.redone(values)
	return h, true
}

// stillFilled reports whether what the round under way has typed since its last press is still on screen.
func (t *task) stillFilled(scene *host.Scene) bool {
	for _, st := range slices.Backward(t.skill.Steps[:t.next]) {
		if st.Value == "" {
			break
		}
		if text := host.Tidy(st.Value.Expand(t.begun)); st.Do == skill.Fill && !slices.ContainsFunc(scene.Nodes, func(n host.Node) bool { return host.Tidy(n.Value) == text }) {
			return false
		}
	}
	return true
}

// redone returns the last round's moments from the next step on, as they would be with other values.
func (t *task) redone(values skill.Values) (did []Moment) {
	for _, st := range t.skill.Steps[t.next:] {
		seen := t.skill.Evidence[cmp.Or(st.Target, &skill.Target{}).Evidence]
		i := slices.IndexFunc(t.last, func(m Moment) bool {
			return m.Action != "" && m.Key == st.Key && (st.Target == nil || m.Element != nil && m.Element.Role == seen.Role && m.Element.Label == seen.Label)
		})
		if i < 0 {
			continue
		}
		e := t.last[i].Entry
		if e.Effects, e.Pastes, e.Reworked = nil, nil, nil; st.Do == skill.Tick {
			e.Checked = st.Value.Expand(values) == "true"
		} else if e.Kind == perceive.Set {
			e.Text = st.Value.Expand(values)
		}
		did = append(did, Moment{Entry: e})
	}
	return did
}

// Remaining returns the hint to do the remaining rows of the task that was last worked on, or says why there is none.
func (a *Advisor) Remaining(s Situation) (Hint, error) {
	a.Learn(s.Moments, s.Version)
	t := a.lastTask(s)
	if t == nil {
		return Hint{}, errors.New("no task is being repeated; with Record on, do two rows by hand first")
	}
	h, err := t.remaining(a.binding(t, s.Tables))
	h.P = certainty(len(t.done))
	return h, err
}

// remaining is the hint to do every row that is left, the one under way among them.
func (t *task) remaining(b *binding) (Hint, error) {
	switch {
	case b == nil:
		return Hint{}, errors.New("the table does not hold the rows that you did, nor a heading for each value")
	case !b.table.Whole:
		return Hint{}, errors.New("only a part of the table can be read; copy all its rows")
	case len(b.left) == 0:
		return Hint{}, errors.New("no row comes after those that you did")
	case !t.unsent || t.row(b) != b.left[0]:
		return Hint{}, errors.New("a row is half done, and it is not plainly the next; finish it first")
	case t.unplaced(b) >= 0:
		return Hint{}, fmt.Errorf("the rows that you did do not show where %s goes; do one by hand that has another value there", b.unusedName(t.unplaced(b)))
	}
	h := Hint{Kind: Rest, Key: "rest|" + t.id, Skill: t.skill.Clone(), Name: b.table.From, Text: fmt.Sprintf("Do the other %d rows", len(b.left)), Save: time.Duration(len(b.left)) * t.effort(),
		Why: fmt.Sprintf("%d of the rows that you did are in %s, and %d follow them", len(b.done), b.table.From, len(b.left))}
	if h.Passing = len(t.begun) > 0; b.cut {
		h.Name += ", up to an empty row or a total"
	}
	for i, p := range h.Skill.Parameters { // every row has its value, and an empty cell is to stay empty
		if b.readings[p.Name] != nil {
			h.Skill.Parameters[i].From, h.Skill.Parameters[i].Rule, h.Skill.Parameters[i].Rivals, h.Skill.Parameters[i].Given = nil, "", nil, nil
		}
	}
	if len(b.left) == 1 {
		h.Text = "Do the last row"
	}
	if b.done == nil {
		h.Why = "the columns of " + b.table.From + " fit the form that you have filled"
	}
	for _, row := range b.left {
		values := t.valuesOf(b, row)
		for _, p := range t.skill.Parameters {
			if _, known := values[p.Name]; !known && !p.Secret() && (b.readings[p.Name] != nil || !p.Derived()) {
				return Hint{}, fmt.Errorf("the rows that you did do not settle what %s is in row %d of %s; do another by hand, or correct that row", p.Name, row+1, b.table.From)
			}
		}
		for c, used := range b.used { // so that the preview says what is left out
			if cell := b.table.cell(row, c); !used && cell != "" {
				values[b.unusedName(c)] = cell
			}
		}
		h.Rows = append(h.Rows, values)
	}
	return h, nil
}

func (b *binding) unusedName(column int) string {
	if b.header >= 0 && b.table.cell(b.header, column) != "" {
		return fmt.Sprintf("column %d, %s", column+1, b.table.cell(b.header, column))
	}
	return fmt.Sprint("column ", column+1)
}
