package cli

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/leap-app/leap/app/api"
)

// follow takes a run's or a turn's events up to the one of the kind last, and asks what they ask, in turn. show gets
// each before that, and whether anything has been asked. Ctrl-C stops the work, and still waits for its result.
func (c *cli) follow(events func(context.Context) iter.Seq2[api.Event, error], last api.EventKind, show func(e api.Event, asked bool)) (api.Event, error) {
	type item struct {
		api.Event
		err error
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(c.ctx))
	defer cancel()
	items := make(chan item)
	go func() {
		for e, err := range events(ctx) {
			items <- item{e, err}
		}
	}()
	var waiting []*api.Approval // the first has been presented
	var id, planned string
	present := func(a *api.Approval) {
		c.dropTypeAhead()
		if c.present(a, planned != a.Run); a.Kind != "notice" {
			planned = a.Run
		}
	}
	next := func() {
		if waiting = waiting[1:]; len(waiting) > 0 {
			present(waiting[0])
		}
	}
	for interrupt := c.ctx.Done(); ; {
		var lines <-chan string
		if len(waiting) > 0 {
			lines = c.input()
		}
		select {
		case <-interrupt:
			if interrupt = nil; id == "" || c.client.Stop(ctx, id) != nil {
				return api.Event{}, c.ctx.Err() // leaving cancels it too
			}
		case line, open := <-lines:
			if c.reply(waiting[0], line, open) {
				next()
			}
		case it := <-items:
			if id = cmp.Or(id, it.Run); it.err != nil || it.Kind == last {
				return it.Event, it.err
			}
			if len(waiting) == 0 || it.Kind == api.AgentNotice { // nothing else scrolls a question away
				show(it.Event, planned != "")
			}
			switch {
			case it.Kind == api.Asked && it.Approval.Kind == "notice":
				present(it.Approval)
			case it.Kind == api.Asked:
				if waiting = append(waiting, it.Approval); len(waiting) == 1 {
					present(it.Approval)
				}
			case it.Kind == api.Answered && len(waiting) > 0 && waiting[0].ID == it.Approval.ID:
				c.note("%s", it.Text)
				next()
			case it.Kind == api.Answered:
				waiting = slices.DeleteFunc(waiting, func(a *api.Approval) bool { return a.ID == it.Approval.ID })
			}
		}
	}
}

// dropTypeAhead discards lines typed at a terminal before a question was on it, so that they cannot answer it.
func (c *cli) dropTypeAhead() {
	for c.interactive() {
		select {
		case _, open := <-c.input():
			if !open {
				return
			}
		case <-time.After(20 * time.Millisecond):
			return
		}
	}
}
