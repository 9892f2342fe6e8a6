package picture

import (
	"bytes"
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

const (
	// treeLag is how far an app's elements may be behind its pixels.
	treeLag = 200 * time.Millisecond
	// maxFrameBytes bounds the frames that a demonstration holds in memory. Later steps have none.
	maxFrameBytes = 64 << 20
)

// frame is a shot with what is needed to blank it.
type frame struct {
	window  host.Window
	at      time.Time
	pointer host.Point
	shot    *shot
	// layouts run from before the shot to after it; nil if it cannot be blanked.
	layouts []layout
	// settled says that the last layout is late enough to be trusted.
	settled bool

	// A frame that is kept for a step is packed, as a PNG.
	kept   bool
	packed []byte
	scale  int
}

// confirm adds the layout of a scene that was begun at some time, or the reason that there is none.
func (f *frame) confirm(l *layout, err error, began time.Time) {
	switch {
	case f.settled || f.layouts == nil:
	case l != nil:
		f.layouts, f.settled = append(f.layouts, *l), began.Sub(f.at) > treeLag
	case !errors.Is(err, host.ErrGone) && !errors.Is(err, context.Canceled):
		f.layouts = nil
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
	pixels, err := png.Decode(bytes.NewReader(f.packed))
	// The rules may have changed since.
	if err != nil || slices.ContainsFunc(f.layouts, func(l layout) bool { return !r.lens.rules.AllowsPictures(l.window, l.url) }) {
		return nil
	}
	picture := newCanvas(pixels, f.scale)
	area, err := c.apply(picture, f.window, f.layouts)
	if err != nil {
		return nil
	}
	if target != nil && !target.Bounds.Empty() {
		picture.outline(within(f.window, target.Bounds))
	}
	return picture.crop(area).png()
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
