package shell

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/leap-app/leap/app/api"
)

const (
	maxLink = 16 << 10 // bytes
	// maxLinkRuns is how many links may wait for approval at once.
	maxLinkRuns = 3
)

// Open implements app.FrontEnd.
func (s *Shell) Open(target string) error {
	if open, ok := map[string]func(){"": s.openHome, "home": s.openHome, "welcome": s.openWelcome, "palette": s.openPalette, "settings": s.openSettings, "rows": s.openRows}[target]; ok {
		s.Handle(open)
		return nil
	}
	if name, ok := strings.CutPrefix(target, "form/"); ok {
		k, err := s.app.Skill(s.ctx, name)
		if err == nil && len(k.Steps) > 0 {
			s.Handle(func() { s.openForm(k, api.RunRequest{}) })
		}
		return err
	}
	req, err := parseLink(target)
	if err != nil {
		return &api.Error{Code: api.Usage, Message: err.Error()}
	}
	k, err := s.app.Skill(s.ctx, req.Skill)
	if err != nil {
		return err
	}
	for name := range req.Params {
		// Any page can make a link, so one must not choose which secret is typed.
		if i := slices.IndexFunc(k.Parameters, func(p api.Parameter) bool { return p.Name == name }); i < 0 || k.Parameters[i].Secret {
			return &api.Error{Code: api.Usage, Message: fmt.Sprintf("a link cannot give %s the value %q: it is no parameter, or a secret one", k.Name, name)}
		}
	}
	s.Handle(func() {
		if s.linkRuns >= maxLinkRuns {
			err = fmt.Errorf("%d links are waiting for approval already; answer those first", maxLinkRuns)
			return
		}
		s.linkRuns++
		s.start(req, func(_ *api.RunResult, err error) {
			if s.linkRuns--; api.HasCode(err, api.NeedsSecret) {
				s.openForm(k, req)
			} else if err != nil {
				s.tell(k.Name+" did not run", err.Error())
			}
		})
	})
	return err
}

// FollowLink is Open for a link that the system hands over, where there is no caller to tell of a fault.
func (s *Shell) FollowLink(link string) {
	s.call(func() error {
		select {
		case <-s.ready: // the link may be what launched the app
			return s.Open(link)
		case <-s.ctx.Done():
			return nil
		}
	}, nil)
}

// parseLink reads leap://run/NAME?k=v as a request that must be approved.
func parseLink(link string) (api.RunRequest, error) {
	req := api.RunRequest{Ask: true, By: byLink, Params: map[string]string{}}
	if len(link) > maxLink {
		return req, fmt.Errorf("a link has at most %d KiB", maxLink>>10)
	}
	u, err := url.Parse(link)
	if err != nil || u.Scheme != "leap" || !strings.EqualFold(u.Host, "run") || strings.Trim(u.Path, "/") == "" {
		return req, errors.New("give home, palette, rows, settings, welcome, form/SKILL, or a link like leap://run/NAME?parameter=value")
	}
	query, err := url.ParseQuery(u.RawQuery)
	if err != nil || u.Fragment != "" {
		return req, errors.New("the link's values are not encoded; write ; as %3B, # as %23 and % as %25")
	}
	req.Skill = strings.Trim(u.Path, "/")
	for name, values := range query {
		if req.Params[name] = values[0]; len(values) > 1 || !utf8.ValidString(values[0]) {
			return req, fmt.Errorf("the link gives %q twice, or not as UTF-8", name)
		}
	}
	return req, nil
}
