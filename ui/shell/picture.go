package shell

import (
	"bytes"
	"fmt"
	"image/png"
	"os"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/ui/view"
)

// The most room that a step's picture takes, in points.
const pictureWidth, pictureHeight = 580, 460

// stepPicture is the picture of a step under review.
type stepPicture struct {
	caption string
	widget  view.Widget
}

// showPicture puts the picture of step n in the place of its review.
func (s *Shell) showPicture(r *review, n int, st api.Step) {
	w := view.Widget{Kind: view.Picture, ID: st.Picture, Label: fmt.Sprint("Picture of step ", n)}
	s.call(func() (err error) {
		if w.PNG, err = os.ReadFile(st.Picture); err != nil {
			return err
		}
		size, err := png.DecodeConfig(bytes.NewReader(w.PNG))
		fit := min(1, pictureWidth/float64(size.Width), pictureHeight/float64(size.Height))
		w.Width, w.Height = max(int(fit*float64(size.Width)), 1), max(int(fit*float64(size.Height)), 1)
		return err
	}, func(err error) {
		if err != nil {
			r.result, r.style = sentence("the picture cannot be shown: "+err.Error()), view.Bad
			return
		}
		r.picture = &stepPicture{fmt.Sprintf("%d. %s", n, stepText(st.Text)), w}
	})
}

func (r *review) pictureWindow() view.Window {
	back := func() { r.picture = nil }
	return view.Window{ID: "picture", Title: "Picture of a Step", Width: pictureWidth + 2*windowPad, Raise: r.raise, Close: back, Body: view.Stack(
		view.Say(view.Strong, r.picture.caption).Upto(2),
		view.Line(view.Spring(), r.picture.widget, view.Spring()),
		view.Line(view.Spring(), view.Push("Back", back).Default()),
	).Spaced(14).Padded(windowPad)}
}
