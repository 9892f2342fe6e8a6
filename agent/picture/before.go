package picture

import (
	"slices"

	"github.com/leap-app/leap/host/perceive"
)

// Before returns a PNG of the window of one of a timeline's entries just before
// it, censored as Frames are, or nil. The recorder must have been stopped.
func (r *Recorder) Before(timeline []perceive.Entry, e perceive.Entry) []byte {
	r.pack()
	c := censorOf(timeline)
	c.values = r.typed
	for _, f := range slices.Backward(r.frames) {
		if f.window.ID == e.Place.Window && !f.at.After(e.At) {
			return r.develop(f, c, e.Element)
		}
	}
	return nil
}
