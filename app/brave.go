package app

import (
	"cmp"
	"context"
	"fmt"

	"github.com/leap-app/leap/agent/leo/brave"
	"github.com/leap-app/leap/agent/safety"
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/config"
)

// bravePages is the file in a profile that overrides the addresses and selectors of Brave's pages.
const bravePages = "brave.yaml"

// braveLeo puts a message to Brave Leo, in a new conversation if none is named. whole, which may be nil, says whether
// the reply's closing marker has come; a reply that has ended without it is returned as it is, for the caller to continue.
func (a *App) braveLeo(ctx context.Context, c api.Caller, cfg config.Config, conversation, message string, whole func(reply string) bool) (reply, conversationID string, err error) {
	return a.brave.Ask(ctx, a.browser(c, cfg), brave.Question{Conversation: conversation, Model: cfg.String(config.BraveModel), Text: message, Whole: whole})
}

// braveSearch asks Brave's search pages, in a headless browser of Leap's own.
func (a *App) braveSearch(ctx context.Context, c api.Caller, cfg config.Config, query string, deep bool) (text string, sources []brave.Source, err error) {
	return a.brave.Search(ctx, a.browser(c, cfg), cfg.String(config.BraveSearch), query, deep)
}

func (a *App) browser(c api.Caller, cfg config.Config) brave.Browser {
	w := a.workspace(c, "/") // the browser may outlive the caller's folder
	b := brave.Browser{Workspace: w, Path: cfg.String(config.BravePath), Pages: a.opts.Profile.Path(bravePages),
		Port: cfg.Number(config.BravePort), Profile: cmp.Or(w.Getenv("BRAVE_PROFILE"), cfg.String(config.BraveProfile))}
	by, policy := servedTerms(c)
	b.Agree = func(ctx context.Context, restart bool) error {
		req := safety.Request{Kind: safety.AskTool, By: cmp.Or(by, "a request to Brave Leo"), Answers: []safety.Answer{safety.Allow, safety.Deny},
			Title: fmt.Sprintf("Start Brave with its debugging port %d open", b.Port),
			Why:   "until Brave quits, any program on this computer can use that port to read and control every tab, with your cookies and signed-in sites",
			Details: []string{"Profile: " + b.Profile, "Browser: " + cmp.Or(b.Path, "Brave, from the usual places"),
				"Leap itself uses only a tab of its own. The port cannot be reached from the network."}}
		if restart {
			req.Title = fmt.Sprintf("Quit Brave, and start it again with its debugging port %d open", b.Port)
			req.Details = append(req.Details, "Your tabs are reopened. Private windows, downloads and unsent forms may be lost.")
		}
		d, err := a.gate.Ask(ctx, req, policy, cfg.Duration(config.ApprovalTimeout))
		if err == nil && d.Answer != safety.Allow {
			return failure(api.Failed, "Brave's debugging port is closed, and opening it was not allowed (denied by %s); ask again and allow it, or start Brave yourself with --remote-debugging-port=%d", d.By, b.Port)
		}
		return err
	}
	return b
}
