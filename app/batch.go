package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/agent/replay"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/agent/world"
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/store"
)

const (
	// maxHalts is how many rows may halt one after another before even --keep-going stops.
	maxHalts = 10
	// timedRows is about how many of the latest rows the time left goes by.
	timedRows = 20
)

// batch is an errand that is run for each row of a table.
type batch struct {
	*errand
	each   api.Each
	source string // a file's absolute path, api.FromData or api.FromClipboard

	fixed, fixedSecrets skill.Values  // the same for all rows
	columns             []skill.Param // those that the table gives
	rows                []row
	notes               []string // on the table

	journal *store.Run // of the batch as a whole
	history
	results resultSheet
}

// row is one record, and what has become of it.
type row struct {
	cells []string // by batch.columns, as steps use them
	kept  store.BatchRow
	todo  bool
	api.RowResult
}

// runBatch is Run for a request with a table. Whatever can be refused is refused before the desktop is taken.
func (a *App) runBatch(ctx context.Context, e *errand, c api.Caller, req api.RunRequest) (<-chan api.Event, error) {
	b := &batch{errand: e, each: *req.Each}
	e.row = true
	if err := checkTerms(e.job.Skill, req); err != nil {
		return nil, err
	}
	table, err := a.readTable(ctx, b, c)
	if err != nil {
		return nil, err
	}
	if err := a.checkRows(b, table, req.Params); err != nil {
		return nil, err
	}
	if err := a.recall(b); err != nil {
		return nil, err
	}
	if err := a.placeResults(b, c); err != nil {
		return nil, err
	}
	if err := a.connect(e, c, req); err != nil {
		return nil, err
	}
	return a.launch(ctx, e, func(ctx context.Context, last *api.Event) error {
		began := time.Now()
		out := &api.RunResult{Skill: e.job.Skill.Name, Run: e.job.ID, StepSeconds: []float64{}}
		if release, err := a.takeDesktop(ctx, e); errors.Is(err, context.Canceled) {
			out.Status, out.Error = string(replay.Cancelled), "cancelled while waiting for the desktop"
		} else if err != nil {
			return err
		} else {
			defer release()
			if err := a.performBatch(ctx, b, out); err != nil {
				return err
			}
		}
		if filepath.IsAbs(b.source) {
			out.Source = b.source
		}
		for _, r := range b.rows {
			out.Rows = append(out.Rows, r.RowResult)
		}
		out.Output, out.Duration, last.Result = b.tally(), seconds(time.Since(began)), out
		return nil
	}), nil
}

func checkTerms(s *skill.Skill, req api.RunRequest) error {
	switch each := req.Each; {
	case s.Loop != nil:
		return failure(api.Usage, "%s goes through a list of its own; run it without --each", s.Name)
	case req.Try:
		return failure(api.Usage, "--try is for a single run; check a batch with --dry-run")
	case each.Restart && each.Resume:
		return failure(api.Usage, "give --resume or --restart, not both")
	case each.Redo != nil && !each.Resume:
		return failure(api.Usage, "--redo goes with --resume")
	case !slices.Contains([]string{"", "dmy", "mdy"}, each.Dates):
		return failure(api.Usage, "--dates takes dmy or mdy")
	case !slices.Contains([]string{"", "point", "comma"}, each.Decimal):
		return failure(api.Usage, "--decimal takes point or comma")
	}
	return nil
}

// performBatch works through a batch on the desktop that it holds, as one run. After an error nothing has been done.
func (a *App) performBatch(ctx context.Context, b *batch, out *api.RunResult) (err error) {
	if err := a.recall(b); err != nil { // the batch that it waited for may have done some rows
		return err
	}
	if b.job.DryRun {
		return a.pointAtFirstRow(ctx, b, out)
	}
	b.carryOver()
	name := b.job.Skill.Name
	if b.journal, err = a.store.StartRun(b.job.ID, name, b.job.Skill.Hash()); err != nil {
		return fmt.Errorf("the batch could not be journalled, so nothing was done: %w", err)
	}
	out.Note = strings.Join(b.allNotes(), "; ")
	var earned verdict
	if out.Status, out.Error, err = a.approveBatch(ctx, b); out.Status == "" && err == nil {
		if err = a.openBatch(b); err == nil {
			earned = a.runRows(ctx, b, out)
			b.conclude(out)
		}
	}

	standing, unread := a.store.Standing(name, b.job.Skill.Hash()) // a row may have repaired it, which has lowered its trust
	trust := standing.Trust
	if earned == wrong {
		trust = trust.Demoted()
	} else if earned == verified {
		trust++
	}
	out.Trust = string(trust.Tier())
	if lost := errors.Join(unread, b.journal.Finish(cmp.Or(out.Status, string(replay.Halted)), b.tally(), trust)); lost != nil {
		slog.Error("a batch's end was not recorded", "run", b.job.ID, "error", lost)
	}
	return err
}

// openBatch records a batch and writes its result sheet, before the first action.
func (a *App) openBatch(b *batch) (err error) {
	if err := b.writeResults(); err != nil {
		return err
	}
	rows := slices.Clone(b.departed)
	for _, r := range b.rows {
		rows = append(rows, r.kept)
	}
	s := b.job.Skill
	b.id, err = a.store.SaveBatch(store.Batch{ID: b.id, Skill: s.Name, Hash: s.Hash(), Source: b.source, Digest: b.digest(), Results: b.results.path, Run: b.job.ID}, rows)
	return err
}

// verdict is what a batch has shown of its skill. The worst of its rows' counts.
type verdict int

const (
	untried verdict = iota
	verified
	unproven
	wrong
)

// runRows runs each row that is to be done, until one stops the batch and gives out its status.
func (a *App) runRows(ctx context.Context, b *batch, out *api.RunResult) (earned verdict) {
	progress := api.Progress{Rows: len(b.rows), Left: b.left(), Notes: b.allNotes()}
	out.StepsTotal = progress.Left * len(b.job.Skill.Steps)
	pace, timed, halts := 0.0, 0, 0
	for i := range b.rows {
		r := &b.rows[i]
		if !r.todo {
			continue
		}
		now, began := progress, time.Now()
		now.Row, now.SecondsLeft = r.Row, pace*float64(progress.Left)
		a.events.publish(api.Event{Kind: api.RunStep, Run: b.job.ID, Skill: b.job.Skill.Name, Batch: &now})
		if b.untidy {
			a.reopenStart(ctx, b)
		}
		if ctx.Err() != nil {
			out.Status, out.Error = string(replay.Cancelled), fmt.Sprintf("cancelled before row %d", r.Row)
			return max(earned, unproven)
		}
		steps := len(b.job.Skill.Steps)
		one, result, err := a.performRow(ctx, b, r)
		if err != nil {
			out.Status, out.Error = string(replay.Halted), fmt.Sprintf("halted before row %d: %s", r.Row, Explain(err).Message)
			return max(earned, unproven)
		}
		out.StepsDone, out.Repairs, out.ModelCalls = out.StepsDone+one.StepsDone, out.Repairs+one.Repairs, out.ModelCalls+one.ModelCalls
		if one.Repairs > 0 {
			out.StepsTotal += progress.Left * (len(b.job.Skill.Steps) - steps)
			addNote(out, fmt.Sprintf("in row %d %s", r.Row, one.Note))
			if err := b.journal.FollowRepair(b.job.Skill.Hash()); err != nil { // only a rename would now hide the batch
				slog.Warn("a batch's repair was not recorded", "run", b.job.ID, "error", err)
			}
		}
		switch {
		case result.WrongEffect, result.Surprise > world.Alarming && result.Repaired == nil:
			earned = wrong
		case result.Status != replay.Verified || result.Repaired != nil:
			earned = max(earned, unproven)
		default:
			earned = max(earned, verified)
		}
		if halts++; one.OK {
			halts = 0
		} else if !b.each.KeepGoing || result.Status != replay.Halted || r.kept.Committed || halts == maxHalts {
			out.Status, out.Error, out.Picture = one.Status, fmt.Sprintf("row %d %s", r.Row, one.Error), one.Picture
			return earned
		}
		b.untidy, progress.Left, progress.Notes = b.disturbs(r.kept), progress.Left-1, nil
		b.refreshResults()
		timed = min(timed+1, timedRows)
		pace += (time.Since(began).Seconds() - pace) / float64(timed)
	}
	return earned
}

// performRow runs one row, and records its outcome in it. After an error it has done nothing.
func (a *App) performRow(ctx context.Context, b *batch, r *row) (api.RunResult, replay.Result, error) {
	id := fmt.Sprintf("%s-%d", b.job.ID, r.Row)
	if err := b.bindAdded(); err != nil {
		return api.RunResult{}, replay.Result{}, err
	}
	if err := a.store.BeginRow(b.id, r.kept.RowKey, id); err != nil {
		return api.RunResult{}, replay.Result{}, err
	}
	b.job.Approved = true
	b.job.Values, b.job.Secrets = b.values(r)
	one, result, err := a.performAs(ctx, b.errand, id)
	if err != nil {
		return one, result, err
	}
	r.todo, r.kept.Run, r.kept.Status, r.kept.Committed = false, id, one.Status, result.Committed
	r.RowResult = api.RowResult{Row: r.Row, Status: one.Status, Error: one.Error, Output: cmp.Or(one.Output, one.Note), Values: one.Values, Run: id}
	if result.Committed && !one.OK && result.Status != replay.Halted {
		r.Status, r.Error = api.Uncertain, one.Error+"; "+lookFirst(r.Row)
	}
	return one, result, nil
}

// pointAtFirstRow is a batch's dry run. Its rows have all been checked, and it leaves no record of them.
func (a *App) pointAtFirstRow(ctx context.Context, b *batch, out *api.RunResult) (err error) {
	out.OK, out.Status = true, string(replay.Unverified)
	if i := slices.IndexFunc(b.rows, func(r row) bool { return r.todo }); i >= 0 {
		first, s := b.rows[i], b.job.Skill
		if b.id, err = a.store.SaveBatch(store.Batch{Run: b.job.ID}, []store.BatchRow{first.kept}); err != nil { // so that its journal holds no values
			return err
		}
		*out, _, err = a.performRow(ctx, b, &first)
		out.Run, out.Skill, err = b.job.ID, s.Name, errors.Join(err, a.store.DeleteBatch(b.id))
	}
	out.Note = strings.Join(append(b.allNotes(), "every row was checked, and nothing was done"), "; ")
	return err
}

// values returns all that a row's run is given.
func (b *batch) values(r *row) (values, secrets skill.Values) {
	values, secrets = maps.Clone(b.fixed), maps.Clone(b.fixedSecrets)
	for i, p := range b.columns {
		switch {
		case r.cells[i] == "" && p.Optional:
		case p.Secret():
			secrets[p.Name] = r.cells[i]
		default:
			values[p.Name] = r.cells[i]
		}
	}
	return values, secrets
}

func (b *batch) left() (n int) {
	for _, r := range b.rows {
		if r.todo {
			n++
		}
	}
	return n
}
