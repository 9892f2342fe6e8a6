package perceive

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/leap-app/leap/host"
)

// fuse brings the timeline up to date. Gestures whose aftermath is known are
// fused once and for all; the rest are fused again each time, on a copy.
func (s *Session) fuse(final bool) error {
	s.fusing.Lock()
	defer s.fusing.Unlock()
	s.mu.Lock()
	now := time.Now()
	if !s.hiddenAt.IsZero() && now.Sub(s.hiddenAt) > focusLag {
		if s.hiddenAt, s.dirty = (time.Time{}), true; !s.inPassword {
			s.hands.add(host.Event{Kind: host.Lost, At: now, Text: "another app turned on Secure Input, which hides keys; quit it or leave its password field"})
		}
	}
	if !s.dirty && !final {
		s.mu.Unlock()
		return nil
	}
	past, open := s.past.view(), slices.Clone(s.hands.list)
	known := now.Add(-settleAfter)
	if !s.reading.IsZero() && s.reading.Before(now) {
		known = s.reading.Add(-settleAfter)
	}
	s.dirty = false
	s.mu.Unlock()

	done := s.settled.fuse(past, open, known)
	draft := s.settled.clone()
	draft.fuse(past, open[done:], forever(now))
	s.mu.Lock()
	s.hands.list = s.hands.list[done:]
	if done < len(open) {
		known = open[done].start
	}
	s.past.forget(known.Add(-settleAfter))
	s.mu.Unlock()

	warnings := draft.warnings
	if front, ok := host.Front(past.windowsAt(now)); ok {
		if shot, _ := past.before(front.ID, now); shot.err != nil && (len(open) > 0 || !errors.Is(shot.err, host.ErrNoElements) || len(past.stacks) == 1) {
			warnings = append(warnings, blindWarning(front, shot.err))
		}
	}
	err := s.save(draft)
	if err != nil {
		warnings = append(warnings, fmt.Sprintf("the recording is not being saved: %v", err))
		s.update(func() {})
	}
	for _, w := range warnings {
		if !s.warned[w] && s.opts.Warn != nil {
			s.warned[w] = true
			s.opts.Warn(w)
		}
	}
	return err
}

func forever(now time.Time) time.Time { return now.Add(1000 * time.Hour) }

func (s *Session) save(f *fuser) error {
	entries := f.timeline()
	from := 0
	for from < min(len(entries), len(s.saved)) && reflect.DeepEqual(entries[from], s.saved[from]) {
		from++
	}
	if from == len(entries) && from == len(s.saved) && s.secrets >= 0 {
		return nil
	}
	secrets := f.gate.size()
	change := Change{From: from, Entries: entries[from:], Erase: secrets != s.secrets}
	if s.secrets < 0 { // the last save failed, so what the store holds is not known
		change.From, change.Entries = 0, entries
	}
	s.saved, s.secrets = entries, secrets
	if s.opts.Save == nil {
		return nil
	}
	err := s.opts.Save(change)
	if err != nil {
		s.secrets = -1
	}
	return err
}
