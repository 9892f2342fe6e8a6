package picture

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"image/png"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

// maxFrameBytes bounds the frames that a demonstration holds in memory. Later steps have none.
const maxFrameBytes = 64 << 20

// frame is a shot with what is needed to blank it.
type frame struct {
	window  host.Window
	at      time.Time
	pointer host.Point
	shot    *shot
	// layouts run from before the shot to after it; nil if it cannot be blanked.
	layouts []layout
	// since is how long after the shot the last layout was read.
	since time.Duration

	// A frame that is kept for a step is packed, as a PNG.
	kept   bool
	packed []byte
	scale  int
}

// settled reports whether the frame needs no later layout.
func (f *frame) settled() bool {
	return f.layouts == nil || f.since > scrollLag || f.since > treeLag && !f.layouts[0].scrolls && !f.layouts[0].partial
}

// confirm adds the layout of a scene that was begun at some time, or the reason that there is none.
func (f *frame) confirm(l *layout, err error, began time.Time) {
	switch {
	case f.settled():
	case l != nil:
		f.layouts, f.since = append(f.layouts, *l), began.Sub(f.at)
	case !errors.Is(err, host.ErrGone) && !errors.Is(err, context.Canceled):
		f.layouts = nil
	}
}

// confirmFrames reads the layouts that the last frames lack when a demonstration ends straight after them.
func (r *Recorder) confirmFrames() {
	ctx, cancel := context.WithTimeout(context.Background(), frameTime)
	defer cancel()
	var frames []*frame
	r.locked(func() { frames = slices.Clone(r.frames) })
	for _, f := range slices.Backward(frames) {
		due := false
		if r.locked(func() { due = !f.settled() && !r.paused && !r.off }); due && ctx.Err() == nil {
			time.Sleep(scrollLag - time.Since(f.at))
			_, _ = r.read(ctx, f.window, host.Scope{Page: true}) // it tells the frames
		}
	}
}

// keep holds the last frame before a gesture for that gesture's step. r.mu must be held.
func (r *Recorder) keep(f *frame) {
	if f != nil && f.layouts != nil && !f.kept && r.frameBytes < maxFrameBytes && len(r.frames) < perceive.MaxEntries {
		f.kept, r.frames = true, append(r.frames, f)
	}
}

// pack compresses the frames that are kept.
func (r *Recorder) pack() {
	var frames []*frame
	r.locked(func() { frames = slices.Clone(r.frames) })
	for _, f := range frames {
		if f.packed == nil {
			f.packed, f.scale = f.shot.png(), f.shot.scale
			r.locked(func() { r.frameBytes += len(f.packed) })
		}
		r.locked(func() {
			if r.views[f.window.ID].last != f {
				f.shot = nil
			}
		})
	}
}

// Frames returns a PNG for each step of a skill that was learned from a timeline,
// nil where there is none that is safe to keep. It is for after Stop.
func (r *Recorder) Frames(s *skill.Skill, timeline []perceive.Entry) [][]byte {
	r.pack()
	c, out, next := censorOf(timeline), make([][]byte, len(s.Steps)), 0
	c.values = r.typed
	for i := range s.Steps {
		n := slices.IndexFunc(timeline[next:], func(e perceive.Entry) bool { return taught(s, &s.Steps[i], e) })
		if n < 0 || Weaker(s, i) {
			continue
		}
		e := timeline[next+n]
		next += n + 1
		for _, f := range slices.Backward(r.frames) {
			if f.window.ID == e.Place.Window && !f.at.After(e.At) {
				out[i] = r.develop(f, c, e.Element)
				break
			}
		}
	}
	return out
}

func (r *Recorder) develop(f *frame, c *censor, target *host.Element) []byte {
	// A window that was closed at once can be read no more, and its last layout must do.
	open := slices.ContainsFunc(r.windows, func(w host.Window) bool { return w.ID == f.window.ID })
	if lag := c.lag(f.layouts); f.since < lag && lag == scrollLag || f.since <= 0 && open {
		return nil
	}
	pixels, err := png.Decode(bytes.NewReader(f.packed))
	// The rules may have changed since.
	if err != nil || slices.ContainsFunc(f.layouts, func(l layout) bool { return !r.lens.rules.AllowsPictures(l.window, l.url) }) {
		return nil
	}
	picture, _ := c.develop(newCanvas(pixels, f.scale), f.window, f.layouts, cmp.Or(target, &host.Element{}).Bounds) // the step then has none
	return picture
}

// taught reports whether an entry could be the one that a step came from.
func taught(s *skill.Skill, st *skill.Step, e perceive.Entry) bool {
	switch {
	case e.Place.App.ID != st.In.App:
		return false
	case st.Do == skill.Key:
		return e.Key == st.Key
	case st.Do == skill.Type:
		return e.Kind == perceive.Type
	case st.Do == skill.Open:
		return e.Key == host.Return
	case st.Do == skill.Read:
		return e.Copied != nil
	case e.Element == nil:
		return false
	case st.Do == skill.Menu:
		return e.Element.Role == host.MenuItem || e.Element.Role == host.Option
	case st.Target == nil:
		return e.Element.Role == host.PushButton
	case (st.Do == skill.Fill || st.Do == skill.Tick) && e.Kind != perceive.Set:
		return false
	}
	seen := s.Evidence[st.Target.Evidence]
	return e.Element.Role == seen.Role && e.Element.Bounds == seen.Bounds
}

// censorOf returns a censor that also hides whatever a timeline withholds: its secrets, their echoes, and copied text.
func censorOf(timeline []perceive.Entry) *censor {
	c, withheld := newCensor(), regexp.MustCompile(perceive.Redacted+"|"+perceive.PastedPattern)
	for _, e := range timeline {
		if e.Element != nil && (e.Secret || withheld.MatchString(e.Text)) {
			c.refs[e.Element.Ref] = true
		}
		if e.Copied != nil && e.Copied.Element != nil {
			c.refs[e.Copied.Element.Ref] = true
		}
		texts := []string{e.Place.Title}
		for _, effect := range e.Effects {
			texts = append(texts, effect.Text)
		}
		for _, text := range texts {
			if parts := withheld.Split(text, -1); len(parts) > 1 {
				for i := range parts {
					parts[i] = regexp.QuoteMeta(strings.ToValidUTF8(parts[i], ""))
				}
				c.lines = append(c.lines, regexp.MustCompile("^"+strings.Join(parts, ".+")+"$"))
			}
		}
	}
	return c
}
