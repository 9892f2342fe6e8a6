package leo

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/leap-app/leap/agent/code/write"
)

// work runs the queue until the service stops.
func (s *Service) work() {
	defer close(s.stopped)
	for s.ctx.Err() == nil {
		s.mu.Lock()
		queue := s.queue[:min(len(s.queue), 1)]
		if len(queue) == 0 {
			s.mu.Unlock()
			select {
			case <-s.bell:
			case <-s.ctx.Done():
			}
			continue
		}
		e := queue[0]
		s.mu.Unlock()
		s.run(e)
		_ = s.store.PruneLeo(time.Now().Add(-keep)) // it is tried again after the next
	}
}

// note stores a change to a job.
func (s *Service) note(e *entry, change func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	return s.store.SaveLeo(&e.Job, nil)
}

func (s *Service) run(e *entry) {
	ctx, cancel := context.WithTimeout(e.ctx, jobTime)
	defer cancel()
	t := &turn{Request: e.request, conversation: e.Conversation}
	out, err := s.answer(ctx, e, t)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil && e.Writing == nil {
		switch {
		case s.ctx.Err() != nil:
			e.Attempts-- // only crashes count
			_ = s.store.SaveLeo(&e.Job, nil)
			return
		case e.ctx.Err() != nil:
			err = cancelled()
		case ctx.Err() != nil:
			err = fmt.Errorf("no whole reply came in %d seconds, and nothing was written; ask for less at a time", int(jobTime.Seconds()))
		}
	}
	record := &Turn{}
	if redact := t.setup.Redactor.Redact; t.dialogue.last != "" {
		record = &Turn{Asked: redact(t.asked), Answered: redact(t.dialogue.last), Page: t.dialogue.page}
	}
	if err != nil {
		out = t.failed(t.setup, e.Conversation, err)
	}
	s.finish(e, out, record)
}

// answer does a job from its first check on. The settings and the files are read now, not when it was queued.
func (s *Service) answer(ctx context.Context, e *entry, t *turn) (out result, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("this job met a fault in Leap (%v); please report it", p)
		}
	}()
	if err := errors.Join(s.note(e, func() { e.Attempts++ }), ctx.Err()); err != nil {
		return nil, err
	}
	if t.setup, err = s.setup(e.caller); err != nil {
		return nil, err
	}
	t.mask, t.dialogue.redactor = &mask{redactor: t.setup.Redactor, tag: newID()[:4]}, t.setup.Redactor
	if t.dialogue.Answerer, err = t.setup.Answerer(); err != nil {
		return nil, err
	}
	if t.dialogue.earlier, err = s.store.LeoTurns(t.conversation); err != nil {
		return nil, err
	}
	switch t.Mode = max(t.Mode, t.setup.Mode); {
	case t.Kind == step:
		return t.instruct(ctx)
	case !t.writes():
		return t.advise(ctx)
	case t.Mode == write.Disabled:
		return nil, disabled()
	}
	c, err := t.propose(ctx)
	if err != nil {
		return nil, err
	}
	// The person may have switched writing off while the model was at work.
	now, err := s.setup(e.caller)
	if err := errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	t.Mode = max(t.Mode, now.Mode)
	out = c.report(t.Request, t.conversation)
	if t.Mode == write.Enabled {
		if err := s.note(e, func() { e.Writing = &writing{c.Target, sum(c.data), out} }); err != nil {
			return nil, fmt.Errorf("nothing was written, since the job could not be recorded: %w", err)
		}
	}
	return out, s.commit(e.ID, t.Request, c)
}
