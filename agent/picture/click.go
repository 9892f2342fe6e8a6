package picture

import (
	"bytes"
	"errors"
	"image"
	"slices"
	"time"

	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

const (
	// drawTime is how long after an input a window may not show it yet.
	drawTime = 120 * time.Millisecond
	// maxShotAge is how old a shot may be and still be taken for what was clicked.
	maxShotAge = time.Second
	// minCanvas is the least width and height, in points, of an element that may be a drawing with targets in it.
	minCanvas = 100
)

// click is a press of a button where there may be no element.
type click struct {
	at     time.Time
	point  host.Point
	window host.Window
	area   host.Rect // of the window or the canvas

	// Until it has been cut:
	before, calm, after *shot
	layouts             []layout // of before, if it has elements
	typing              []typingRun
	hasty               bool // before may not show what the last input did

	// Afterwards:
	patch []byte
	box   host.Rect
	doubt string
	err   error
}

// noteClick holds on to the shots from which a click's patch will be cut. r.mu must be held.
func (r *Recorder) noteClick(w host.Window, v *view, e host.Event) {
	c := &click{at: e.At, point: e.Point, window: w, area: w.Bounds}
	if !v.bare {
		if v.layout == nil {
			return
		}
		i := slices.IndexFunc(v.layout.canvases, func(area host.Rect) bool { return area.Has(e.Point) })
		if i < 0 {
			return
		}
		c.area, c.layouts = v.layout.canvases[i], []layout{*v.layout}
	}
	if len(r.clicks) >= perceive.MaxEntries {
		return
	}
	r.clicks = append(r.clicks, c)
	if v.last == nil || v.last.shot == nil || v.last.window.Bounds != w.Bounds {
		c.err = errors.New("there was no picture of the window yet")
		return
	}
	c.before, c.typing = v.last.shot, slices.Clone(v.typing)
	c.hasty = c.before.began.Sub(r.lastInput) < drawTime || e.At.Sub(c.before.ended) > maxShotAge
	if v.calm != nil && v.calm.window.Bounds == w.Bounds {
		c.calm = v.calm.shot
	}
	r.stir()
}

// cutClicks gives clicks their patches. Unless all is set, it leaves the hasty ones that still wait for the shot after them.
func (r *Recorder) cutClicks(all bool) {
	r.cutting.Lock()
	defer r.cutting.Unlock()
	var due []*click
	r.locked(func() {
		due = slices.DeleteFunc(slices.Clone(r.clicks), func(c *click) bool {
			return c.before == nil || c.hasty && c.after == nil && !all && time.Since(c.at) < maxShotAge
		})
	})
	for _, c := range due {
		var done click
		r.locked(func() { done = *c })
		done.err = done.cut()
		done.before, done.calm, done.after, done.layouts, done.typing = nil, nil, nil, nil, nil
		r.locked(func() { *c = done })
	}
}

func (c *click) cut() error {
	w := c.before.window
	from := *c.before
	if c.layouts != nil {
		from.canvas = from.crop(from.points())
		if _, err := newCensor().apply(from.canvas, w, c.layouts); err != nil {
			return err
		}
	}
	p, box, loose, err := from.cut(within(w, host.Rect{X: c.point.X, Y: c.point.Y}).Min, within(w, c.area))
	if err != nil {
		return err
	}
	// older returns the same part of an earlier shot, if the target can be found by that too.
	older := func(s *shot) (patch, bool) {
		if s == nil || s.Rect != from.Rect {
			return p, false
		}
		earlier := patch{s.crop(box), p.spot}
		return earlier, earlier.isAt(box.Min, from.canvas)
	}
	if len(c.typing) > 0 { // a patch is stored, so it must not show what was typed
		var clean bool
		if p, clean = older(c.typing[0].before); !clean && c.showsTyping(box) {
			return errors.New("its picture may show what was typed")
		} else if !clean {
			p = patch{from.crop(box), p.spot}
		}
	} else if calm, ok := older(c.calm); ok {
		p = calm
	}
	switch {
	case c.hasty && (c.after == nil || !p.isAt(box.Min, c.after.canvas)):
		c.doubt = "the screen was changing at the click, so its picture may be of something else"
	case loose:
		c.doubt = "its target looks like others, and is told from them only by what is round it"
	}
	c.patch, c.box = p.encode(), onScreen(w, box)
	return nil
}

// showsTyping reports whether an area changed during any run of typing, or may have.
func (c *click) showsTyping(box image.Rectangle) bool {
	return slices.ContainsFunc(c.typing, func(run typingRun) bool {
		return run.before == nil || run.after == nil || run.after.began.Before(run.lastKey) || run.before.Rect != c.before.Rect || run.after.Rect != c.before.Rect ||
			!bytes.Equal(run.before.crop(box).Pix, run.after.crop(box).Pix)
	})
}
