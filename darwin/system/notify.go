package system

import (
	"crypto/rand"
	"os"
	"time"

	"github.com/leap-app/leap/darwin/cf"
)

// answerWait is how long the system gets to say whether notifications are
// allowed. It takes longer only while it is asking the person.
const answerWait = time.Second

// Notify posts a notification, and reports whether it will be shown. The first
// call makes the system ask the person. It may wait a second, so keep it off the main thread.
func (s *System) Notify(title, body string) (shown bool) {
	s.notifying.Lock()
	defer s.notifying.Unlock()
	s.lib.With(func(sc *cf.Scope) {
		// Outside a bundle the centre aborts the process, and it shows no banner for the app in front.
		if !s.bundled() || s.FrontPID() == os.Getpid() {
			return
		}
		done, err := s.authorized()
		if err != nil {
			return
		}
		select {
		case <-s.answers: // a late answer to an earlier call
		default:
		}
		center := s.c.Center.Current()
		s.c.Center.Authorize(center, notifyAlert, done)
		select {
		case shown = <-s.answers:
		case <-time.After(answerWait):
		}
		if shown {
			content := sc.Own(s.c.Content.New())
			s.c.Content.SetTitle(content, title)
			s.c.Content.SetBody(content, body)
			s.c.Center.Add(center, s.c.Notification(rand.Text(), content, 0), 0)
		}
	})
	return shown
}

func (s *System) answered(_ cf.Ref, granted bool, _ cf.Ref) {
	select {
	case s.answers <- granted:
	default:
	}
}
