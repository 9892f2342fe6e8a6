package app

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/agent/replay"
	"github.com/leap-app/leap/agent/safety"
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/config"
	"github.com/leap-app/leap/copilot"
	"github.com/leap-app/leap/copilot/tidy"
	"github.com/leap-app/leap/host"
)

const (
	// tidySkill is what the journal calls the moves of a hint. No skill can have the name.
	tidySkill = "a move of files"
	// The folders are looked at every tidyEvery, until the person has been still for tidyFor.
	tidyEvery, tidyFor = 400 * time.Millisecond, 10 * time.Second
	// tidyOffer is how long an offer waits for a pause in a window where hints are shown.
	tidyOffer = time.Minute
	// dragTime is what moving one more file takes by hand.
	dragTime = 3 * time.Second
)

// watchFolders offers to move the files like one that the person moves, until ctx ends. A Mac's
// question about a folder blocks whatever reads it, so this holds no lock and nothing waits for it.
func (a *App) watchFolders(ctx context.Context) {
	var (
		watcher  tidy.Watcher
		folders  []string
		places   []tidy.Place
		offered  *tidy.Offer
		until    time.Time
		settings = "unread"
	)
	for began := time.Now(); ctx.Err() == nil && a.opts.FrontEnd != nil; {
		if since, _ := a.copilot.stillness(); min(time.Since(since), time.Since(began)) > tidyFor {
			sleep(ctx, upkeepEvery)
			continue
		}
		if now := a.settingsStamp(); now != settings {
			settings = now
			folders, places = a.tidyFolders()
		}
		found := watcher.Look(folders, places, &a.recorder.moved)
		if offered != nil && (found != nil || time.Now().After(until) || offered.Outdated()) {
			a.withdraw(tidyKey(offered))
			offered = nil
		}
		if found != nil && ctx.Err() == nil && !a.inRestrictedApp() {
			offered, until = found, time.Now().Add(tidyOffer)
			a.propose(copilot.Hint{Kind: copilot.Other, Key: tidyKey(found), Why: found.Why, P: found.P, Save: time.Duration(len(found.Files)) * dragTime,
				Text: fmt.Sprintf("Move the other %d like it to %s", len(found.Files), filepath.Base(found.To)),
				Do:   func(ctx context.Context) error { return a.moveFiles(ctx, found) }}, tidyOffer)
		}
		sleep(ctx, tidyEvery)
	}
}

// inRestrictedApp reports whether a privacy rule names the app in front, which is where a file has just been moved.
func (a *App) inRestrictedApp() bool {
	w := a.recorder.watching.Load()
	if w == nil {
		return true
	}
	windows, _ := w.session.Front(time.Time{})
	front, _ := host.Front(windows)
	return w.rules.Restricts(front.App)
}

// tidyKey names no folder, since feedback is kept for long.
func tidyKey(o *tidy.Offer) string {
	return fmt.Sprintf("move|%.8x", sha256.Sum256([]byte(o.From+"\x00"+o.To)))
}

// withdraw takes back a proposal that has not been offered.
func (a *App) withdraw(key string) {
	p := &a.copilot
	p.mu.Lock()
	defer p.mu.Unlock()
	p.proposals = slices.DeleteFunc(p.proposals, func(x proposal) bool { return x.Key == key })
}

// tidyFolders returns the folders to watch and the places that files may go; none if no hint can be shown.
func (a *App) tidyFolders() (folders []string, places []tidy.Place) {
	cfg, err := a.files.Load(os.Environ())
	if err != nil || !cfg.Bool(config.Hints) || !cfg.Bool(config.Windows) {
		return nil, nil
	}
	for _, folder := range cfg.List(config.TidyFolders) {
		folder = resolve(api.Caller{}, folder)
		folders, places = append(folders, folder), append(places, tidy.Place{Path: folder, Depth: 1})
	}
	return folders, append(places, tidy.Place{Path: resolve(api.Caller{}, "~/Documents"), Depth: 3})
}

// moveFiles asks once, and then moves the files that the approval listed.
func (a *App) moveFiles(ctx context.Context, o *tidy.Offer) error {
	cfg, err := a.files.Load(os.Environ())
	if err != nil {
		return err
	}
	files := slices.DeleteFunc(slices.Clone(o.Files), func(f fs.FileInfo) bool { return o.Check(f) != nil })
	if len(files) == 0 {
		return errors.New("nothing was moved, since the files or the folder have changed")
	}
	req := safety.Request{Kind: safety.AskPlan, Run: newID(), Skill: tidySkill, By: api.ByHint, Answers: []safety.Answer{safety.Allow, safety.Deny},
		Title: fmt.Sprintf("Move %d from %s to %s", len(files), o.From, o.To), Why: o.Why}
	for _, f := range files {
		req.Details = append(req.Details, f.Name())
	}
	ctx, done := a.stoppable(ctx, req.Run)
	defer done()
	if d, err := a.gate.Ask(ctx, req, safety.Policy{}, cfg.Duration(config.ApprovalTimeout)); ctx.Err() != nil || err == nil && d.Answer != safety.Allow {
		return errDeclined
	} else if err != nil {
		return err
	}
	journal, err := a.store.StartRun(req.Run, tidySkill, req.Run)
	if err != nil {
		return err
	}
	status, moved := replay.Verified, 0
	var problems []string
	for i, f := range files {
		if ctx.Err() != nil {
			status, problems = replay.Cancelled, slices.Insert(problems, 0, "it was stopped")
			break
		}
		problem := o.Check(f)
		if problem == nil {
			if err = journal.Begin(i+1, fmt.Sprintf("Move %s to %s", filepath.Join(o.From, f.Name()), o.To), true); err != nil {
				break
			}
			problem = a.recorder.moved.Move(o, f)
		}
		if problem != nil {
			status, problems = replay.Halted, append(problems, f.Name()+" "+problem.Error())
			continue
		}
		moved++
		if err = journal.End(i+1, "it is there"); err != nil {
			break
		}
	}
	if err != nil {
		status, problems = replay.Halted, slices.Insert(problems, 0, "the journal failed: "+err.Error())
	}
	const listed = 5
	if more := len(problems) - listed; more > 0 {
		problems = append(problems[:listed], fmt.Sprintf("and %d more", more))
	}
	reason := strings.Join(append([]string{fmt.Sprintf("moved %d of %d", moved, len(files))}, problems...), "; ")
	if err = journal.Finish(string(status), reason, 0); status != replay.Verified {
		return errors.New("it " + reason)
	}
	return err
}
