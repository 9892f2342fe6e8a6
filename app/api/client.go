package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net"
	"net/http"
	"net/url"
	"strconv"
)

// Client talks to one profile's app. Errors from the app are *Error.
type Client struct {
	Caller Caller
	http   http.Client
}

// NewClient returns a client for a profile. It does not start the app.
func NewClient(p Profile, caller Caller) *Client {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		socket, err := p.Socket()
		if err != nil {
			return nil, err
		}
		conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
		if err != nil {
			return nil, &Error{Code: NotRunning, Message: "Leap is not running; start it with `leap daemon start`"}
		}
		return conn, nil
	}
	return &Client{Caller: caller, http: http.Client{Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true}}}
}

// HasCode reports whether err is an *Error with a code.
func HasCode(err error, code Code) bool {
	var e *Error
	return errors.As(err, &e) && e.Code == code
}

// send makes a GET if input is nil, and otherwise a POST.
func (c *Client) send(ctx context.Context, path string, input any) (io.ReadCloser, error) {
	method, body := http.MethodGet, &bytes.Buffer{}
	if input != nil {
		method = http.MethodPost
		if err := json.NewEncoder(body).Encode(Request[any]{c.Caller, input}); err != nil {
			return nil, err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, "http://leap/v1/"+path, body)
	if err != nil {
		return nil, err
	}
	req.Header.Set(VersionHeader, Version)
	resp, err := c.http.Do(req)
	if known := (*Error)(nil); errors.As(err, &known) {
		return nil, known
	} else if err != nil {
		return nil, lost(ctx, err)
	}
	if resp.StatusCode == http.StatusOK {
		return resp.Body, nil
	}
	defer resp.Body.Close()
	failure := &Error{}
	if json.NewDecoder(resp.Body).Decode(failure) != nil {
		return nil, fmt.Errorf("the app answered %s; run `leap daemon restart`", resp.Status)
	}
	return nil, failure
}

func lost(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("the app went away before it answered (%w); `leap skills audit` shows how far it got", err)
}

func call[T any](ctx context.Context, c *Client, path string, input any) (out T, err error) {
	body, err := c.send(ctx, path, input)
	if err != nil {
		return out, err
	}
	defer body.Close()
	if err := json.NewDecoder(body).Decode(&out); err != nil {
		return out, lost(ctx, err)
	}
	return out, nil
}

func (c *Client) do(ctx context.Context, path string, input any) error {
	_, err := call[struct{}](ctx, c, path, input)
	return err
}

// stream yields events up to one of the kind last, or until the caller stops. If the stream ends first, that is an error.
func (c *Client) stream(ctx context.Context, path string, input any, last EventKind) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		body, err := c.send(ctx, path, input)
		if err != nil {
			yield(Event{}, err)
			return
		}
		defer body.Close()
		for dec := json.NewDecoder(body); ; {
			var e Event
			if err := dec.Decode(&e); err != nil {
				yield(e, lost(ctx, err))
				return
			}
			if !yield(e, nil) || e.Kind == last {
				return
			}
		}
	}
}

type none struct{}

// Status says what the app is doing. It answers whatever its version.
func (c *Client) Status(ctx context.Context) (Status, error) {
	return call[Status](ctx, c, "status", nil)
}

// Quit asks the app to exit, whatever its version.
func (c *Client) Quit(ctx context.Context) error { return c.do(ctx, "quit", none{}) }

// Events yields all that happens from its first event, Listening, on.
func (c *Client) Events(ctx context.Context) iter.Seq2[Event, error] {
	return c.stream(ctx, "events", nil, "")
}

// Doctor checks the app's health.
func (c *Client) Doctor(ctx context.Context) (Report, error) {
	return call[Report](ctx, c, "doctor", none{})
}

// TeachStart returns once every channel is live.
func (c *Client) TeachStart(ctx context.Context, req TeachRequest) (Teaching, error) {
	return call[Teaching](ctx, c, "teach/start", req)
}

// TeachStop ends the demonstration and saves its skill.
func (c *Client) TeachStop(ctx context.Context) (Skill, error) {
	return call[Skill](ctx, c, "teach/stop", none{})
}

// TeachPause stops watching until TeachResume.
func (c *Client) TeachPause(ctx context.Context) error { return c.do(ctx, "teach/pause", none{}) }

// TeachResume ends a pause.
func (c *Client) TeachResume(ctx context.Context) error { return c.do(ctx, "teach/resume", none{}) }

// TeachCancel ends the demonstration and erases it.
func (c *Client) TeachCancel(ctx context.Context) error { return c.do(ctx, "teach/cancel", none{}) }

// Relearn learns a skill again from a recorded demonstration.
func (c *Client) Relearn(ctx context.Context, req Relearn) (Skill, error) {
	return call[Skill](ctx, c, "relearn", req)
}

// Sessions lists recorded demonstrations, newest first; of one skill, unless that is empty.
func (c *Client) Sessions(ctx context.Context, skill string, limit int) ([]Session, error) {
	return call[[]Session](ctx, c, "sessions?"+filter(skill, limit), nil)
}

// ForgetSession erases a recorded demonstration.
func (c *Client) ForgetSession(ctx context.Context, id string) error {
	return c.do(ctx, "sessions/forget", id)
}

// Audit returns the newest part of the audit trail, oldest first.
func (c *Client) Audit(ctx context.Context, skill string, limit int) ([]AuditRecord, error) {
	return call[[]AuditRecord](ctx, c, "audit?"+filter(skill, limit), nil)
}

func filter(skill string, limit int) string {
	return url.Values{"skill": {skill}, "limit": {strconv.Itoa(limit)}}.Encode()
}

// Run runs a skill and yields its events, the last of which is RunFinished.
// Leaving early cancels the run.
func (c *Client) Run(ctx context.Context, req RunRequest) iter.Seq2[Event, error] {
	return c.stream(ctx, "run", req, RunFinished)
}

// Stop cancels a run, or every run if the id is empty.
func (c *Client) Stop(ctx context.Context, run string) error { return c.do(ctx, "stop", run) }

// Approvals lists the questions that wait for a person.
func (c *Client) Approvals(ctx context.Context) ([]Approval, error) {
	return call[[]Approval](ctx, c, "approvals", nil)
}

// Answer decides an approval. Only the first answer counts.
func (c *Client) Answer(ctx context.Context, id string, a Answer) error {
	return c.do(ctx, "approvals/"+url.PathEscape(id), a)
}

// Skills lists every skill, broken ones too.
func (c *Client) Skills(ctx context.Context) ([]Skill, error) {
	return call[[]Skill](ctx, c, "skills", nil)
}

// Skill describes one skill.
func (c *Client) Skill(ctx context.Context, name string) (Skill, error) {
	return call[Skill](ctx, c, "skills/show", name)
}

// EnableSkill lets a skill run again.
func (c *Client) EnableSkill(ctx context.Context, name string) error {
	return c.do(ctx, "skills/enable", name)
}

// DisableSkill keeps a skill from running.
func (c *Client) DisableSkill(ctx context.Context, name string) error {
	return c.do(ctx, "skills/disable", name)
}

// DeleteSkill removes a skill with its trust and its secrets.
func (c *Client) DeleteSkill(ctx context.Context, name string) error {
	return c.do(ctx, "skills/delete", name)
}

// ExportSkill writes the skill t.Name to t.Path, and returns that path in full.
func (c *Client) ExportSkill(ctx context.Context, t Transfer) (Transfer, error) {
	return call[Transfer](ctx, c, "skills/export", t)
}

// ImportSkill adds a skill, with no trust.
func (c *Client) ImportSkill(ctx context.Context, t Transfer) (Skill, error) {
	return call[Skill](ctx, c, "skills/import", t)
}

// Settings lists the settings as they apply to this caller: all, or the one with a key.
func (c *Client) Settings(ctx context.Context, key string) ([]Setting, error) {
	return call[[]Setting](ctx, c, "config/list", key)
}

// SetSetting changes a setting, and returns it as it now applies.
func (c *Client) SetSetting(ctx context.Context, change SettingChange) (Setting, error) {
	return call[Setting](ctx, c, "config/set", change)
}

// UnsetSetting removes a setting from a layer.
func (c *Client) UnsetSetting(ctx context.Context, change SettingChange) (Setting, error) {
	return call[Setting](ctx, c, "config/unset", change)
}

// Secrets lists the vault's references, without values.
func (c *Client) Secrets(ctx context.Context) ([]Secret, error) {
	return call[[]Secret](ctx, c, "secrets", nil)
}

// SetSecret stores a secret, and returns its full reference.
func (c *Client) SetSecret(ctx context.Context, s Secret) (Secret, error) {
	return call[Secret](ctx, c, "secrets/set", s)
}

// Secret returns a secret with its value.
func (c *Client) Secret(ctx context.Context, ref string) (Secret, error) {
	return call[Secret](ctx, c, "secrets/get", ref)
}

// DeleteSecret removes a secret.
func (c *Client) DeleteSecret(ctx context.Context, ref string) error {
	return c.do(ctx, "secrets/delete", ref)
}

// Mock has the practice desktop's person do something, and returns the screen.
func (c *Client) Mock(ctx context.Context, in MockInput) (MockScreen, error) {
	return call[MockScreen](ctx, c, "mock", in)
}
