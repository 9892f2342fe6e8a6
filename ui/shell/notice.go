package shell

import (
	"time"

	"github.com/leap-app/leap/ui/view"
)

// notice is a brief message, for a desktop that shows Leap no notifications.
type notice struct{ title, body string }

// tell posts a notification or, failing that, shows a notice for about as long as it takes to read.
func (s *Shell) tell(title, body string) {
	n := &notice{title, sentence(body)}
	go func() {
		if s.System.Notify(n.title, n.body) {
			return
		}
		s.Handle(func() { s.notice = n })
		s.after(1500*time.Millisecond+time.Duration(len(n.body))*30*time.Millisecond, func() {
			if s.notice == n {
				s.notice = nil
			}
		})
	}()
}

// Farewell shows why the app cannot go on, and returns when that has had time to be read.
func (s *Shell) Farewell(title, body string) {
	s.Handle(func() { s.notice = &notice{title, sentence(body)} })
	time.Sleep(10 * time.Second)
}

func (s *Shell) noticeWindow() view.Window {
	return view.Window{ID: "notice", Title: "Leap Notice", Manner: view.Toast, Width: panelWidth,
		Body: view.Stack(view.Say(view.Strong, s.notice.title), view.Say(view.Secondary, s.notice.body).Upto(6)).Spaced(3).Padded(panelPad)}
}
