package leo

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/leap-app/leap/agent/code/write"
	"github.com/leap-app/leap/agent/leo/envelope"
	"github.com/leap-app/leap/agent/tools"
)

// A change is a file's new content, checked and ready to be written.
type change struct {
	file
	data                  []byte
	action, risk, summary string
}

// propose has the answerer change the request's file.
func (t *turn) propose(ctx context.Context) (c change, err error) {
	f, err := t.setup.target(t.Request)
	if err != nil {
		return c, err
	}
	form := envelope.Form{Kind: envelope.Patch, Path: f.path, Source: t.mask.hide(f.text.Body), Task: t.mask.hide(t.Prompt), Tag: newID()}
	contract, action := patchContract, "modify"
	if t.Kind == edit {
		form.Kind, contract, action = envelope.Edit, editContract, "edit"
	} else if !f.Exists() {
		action = "create"
	}
	read := func(reply string) error {
		e, err := form.Parse(reply)
		switch named := filepath.Clean(e.File); {
		case err != nil:
			return err
		case named != filepath.Clean(f.path) && named != f.Target:
			return envelope.Refuse(envelope.Safety, "the reply is for %s, and not for the requested file %s", tools.Brief(e.File, 200), f.path)
		case e.Action == "create" && f.Exists():
			return envelope.Refuse(envelope.Safety, "the reply would create %s, which already exists", f.path)
		case e.Action == "modify" && !f.Exists():
			return envelope.Refuse(envelope.Safety, "the reply would modify %s, which does not exist", f.path)
		case t.Kind == edit:
			if e.Content, err = replace(form.Source, e.Old, e.New); err != nil {
				return err
			}
		}
		body, err := t.mask.restore(form.Source, e.Content, e.Removed)
		if err == nil {
			c, err = f.become(body)
		}
		c.action, c.risk, c.summary = e.Action, e.Risk, write.Clip(tools.Brief(t.setup.Redactor.Redact(e.Summary), 300), 300)
		if body == f.text.Body && f.Exists() {
			c.summary = "The reply leaves the file as it was. " + c.summary
		}
		return err
	}
	_, err = t.ask(ctx, form.Task, []string{f.show(t.mask, false)}, fmt.Sprintf(contract, form.Layout(action))+" "+declining,
		expectation{read: read, restarts: form.Restarts, source: form.Source, continuations: 3, literal: true})
	return c, err
}

// replace changes the one occurrence of a text, and keeps the final newline.
func replace(body, old, replacement string) (string, error) {
	after, err := write.Anchor(body, old, replacement, false)
	if err != nil {
		return "", envelope.Refuse(envelope.Semantic, "%s", strings.Replace(err.Error(), ", or replace all", "", 1))
	}
	if body == "" || strings.HasSuffix(body, "\n") {
		after = write.EndLike(body, after)
	}
	return after, nil
}

// become checks a file's new body, and spells it as the file is spelled.
func (f file) become(body string) (c change, err error) {
	if err = write.Whole(f.text.Body, body); err == nil {
		c.data, err = f.text.Encode(body)
	}
	if c.file = f; err != nil {
		err = envelope.Refuse(envelope.Semantic, "%v", err)
	}
	return c, err
}

// report is the result of a change that has been made, or would have been.
func (c change) report(r Request, conversation string) result {
	mode := "edit"
	if r.Mode == write.DryRun {
		mode = "dry_run"
	} else if r.Kind == patch {
		mode = "write"
	}
	return result{"status": "success", "mode": mode, "file": c.Target, "action": c.action, "risk": c.risk, "summary": c.summary,
		"bytes": len(c.data), "skill_used": r.Skill, "conversation_uuid": conversation}
}

func sum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// The results in the audit trail.
const (
	unconfirmed = "not confirmed"
	written     = "done"
	unwritten   = "failed"
)

func disabled() error {
	return errors.New("nothing was written, since writing is disabled; set LEO_WRITE_MODE and leo.write_mode to enabled")
}

// commit makes a change as the mode allows. What cannot be audited is not written.
func (s *Service) commit(id string, r Request, c change) (err error) {
	switch r.Mode {
	case write.Enabled:
		text := fmt.Sprintf("%s: %s %s (%d bytes)", r.Skill, c.action, c.Target, len(c.data))
		if err := s.store.AuditLeo(id, text, unconfirmed); err != nil {
			return fmt.Errorf("nothing was written, since the write could not be recorded: %w", err)
		}
		outcome := written
		if _, err = c.ReplaceWithBackup(c.data); err != nil {
			outcome = unwritten
		}
		_ = s.store.AuditLeo(id, text, outcome) // the record stays unconfirmed
	case write.DryRun:
		err = c.Unchanged()
	default:
		err = disabled()
	}
	if errors.Is(err, write.ErrChanged) {
		err = fmt.Errorf("%w; send the request again", err)
	}
	return err
}

// applyEdit needs no answerer, and so does not wait for its turn.
func (s *Service) applyEdit(ctx context.Context, setup Setup, a editArgs) any {
	r := Request{Kind: literal, Skill: editor, Paths: []string{a.Target}, Mode: setup.Mode}
	s.editing.Lock()
	defer s.editing.Unlock()
	c, err := literally(setup, r, a.Find, a.Replace)
	if err == nil {
		err = ctx.Err()
	}
	if err == nil {
		err = s.commit(newID(), r, c)
	}
	if err != nil {
		return r.failed(setup, a.Conversation, err)
	}
	record := Turn{Conversation: a.Conversation, At: time.Now(), Skill: editor, Preview: preview(setup, "Replace text in "+c.Target)}
	if record.Conversation == "" {
		record.Conversation = newUUID()
	}
	if r.Mode == write.Enabled {
		// The texts are left out: a part of a secret would not be recognised as one.
		record.Asked, record.Answered = fmt.Sprintf("I have edited a file, %s: %s", filepath.Base(c.Target), c.summary), "Noted."
	}
	_ = s.store.SaveLeo(nil, &record) // the write stands, whatever becomes of the history
	return c.report(r, record.Conversation)
}

func literally(setup Setup, r Request, find, replacement string) (change, error) {
	if r.Mode == write.Disabled {
		return change{}, disabled()
	}
	f, err := setup.target(r)
	if err != nil {
		return change{}, err
	}
	body, err := replace(f.text.Body, find, replacement)
	if err == nil {
		err = unmarked(f.text.Body, body)
	}
	if err == nil && body == f.text.Body {
		err = errors.New("the edit would change nothing; a file keeps its final newline")
	}
	if err != nil {
		return change{}, err
	}
	c, err := f.become(body)
	same := 0
	for same < min(len(body), len(f.text.Body)) && body[same] == f.text.Body[same] {
		same++
	}
	c.action, c.risk, c.summary = "edit", "LOW", fmt.Sprintf("Replaced the text at line %d.", 1+strings.Count(body[:same], "\n"))
	return c, err
}
