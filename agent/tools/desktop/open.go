package desktop

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/agent/safety/policy"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/agent/tools"
	"github.com/leap-app/leap/host"
)

type openArgs struct {
	URL    string `json:"url,omitempty"`
	App    string `json:"app,omitempty" jsonschema:"an app's id: its bundle id on a Mac, such as com.apple.textedit, and its desktop entry's name on Linux"`
	Window string `json:"window,omitempty" jsonschema:"as for desktop_look"`
}

func (d *Desk) open(ctx context.Context, args openArgs) (tools.Action, error) {
	app := host.App{ID: strings.ToLower(args.App), Name: args.App}
	var title, scope string
	var reach func(context.Context, tools.Asker) (*host.Scene, error)
	switch {
	case args.App != "" && d.closed(host.Window{App: app}):
		return tools.Action{}, errors.New("that app is private, or runs commands, so you can neither open nor use it; ask the person to do this part")
	case args.URL != "" && args.Window == "" && (args.App == "" || isBrowser(app)):
		u, private, err := webAddress(args.URL)
		if err != nil {
			return tools.Action{}, err
		}
		title, scope = "Open "+skill.Plain(args.URL), host.Origin(args.URL)
		reach = func(ctx context.Context, ask tools.Asker) (*host.Scene, error) {
			if private {
				if err := ask(ctx, title, policy.Need{Category: policy.Private, Scope: u.Host}); err != nil {
					return nil, err
				}
			}
			return d.openPage(ctx, title, args.URL, app.ID)
		}
	case args.App != "" && args.URL+args.Window == "":
		title, scope = "Open "+skill.Plain(args.App), app.ID
		reach = func(ctx context.Context, _ tools.Asker) (*host.Scene, error) { return d.openApp(ctx, title, app.ID) }
	case args.Window != "" && args.URL+args.App == "":
		scene, err := d.current(ctx, args.Window)
		if err != nil {
			return tools.Action{}, err
		}
		title, scope = "Bring forward "+d.describe(scene.Window), scene.Window.App.ID
		reach = func(ctx context.Context, _ tools.Asker) (*host.Scene, error) {
			if _, err := d.hold(ctx, title); err != nil {
				return nil, err
			}
			return d.raise(ctx, scene.Window)
		}
	default:
		return tools.Action{}, errors.New("give one of url, app and window")
	}
	return tools.Action{Title: title, Need: policy.Need{Category: policy.Desktop, Scope: scope}, Do: func(ctx context.Context, ask tools.Asker) (tools.Result, error) {
		scene, err := reach(ctx, ask)
		if err != nil {
			return tools.Result{}, err
		}
		d.opts.Done()
		d.window, d.typedIn = scene.Window.ID, ""
		return tools.Result{Text: "Done.\n" + d.outline(ctx, scene, 1, pageLines)}, nil
	}}, nil
}

func (d *Desk) raise(ctx context.Context, w host.Window) (*host.Scene, error) {
	if err := d.host.Activate(ctx, w); err != nil {
		return nil, err
	}
	return d.await(ctx, d.opts.Job.Timeouts.Find, false, func(now host.Window) bool { return now.Active && now.PID == w.PID })
}

func (d *Desk) openApp(ctx context.Context, title, app string) (*host.Scene, error) {
	windows, err := d.hold(ctx, title)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(windows, func(w host.Window) bool { return w.App.Is(app) }); i >= 0 {
		if _, err := d.read(ctx, windows[i], false); errors.Is(err, errPrivate) {
			return nil, err
		}
		return d.raise(ctx, windows[i])
	}
	d.diary.Close()
	if err := d.launch(ctx, app, ""); err != nil {
		return nil, err
	}
	return d.await(ctx, d.opts.Job.Timeouts.Launch, false, func(w host.Window) bool {
		return w.App.Is(app) || w.Active && !slices.ContainsFunc(windows, func(old host.Window) bool { return old.PID == w.PID })
	})
}

func (d *Desk) launch(ctx context.Context, app, address string) error {
	return d.host.Launch(ctx, host.Launch{App: app, URL: address, Dir: d.opts.Job.Dir, Env: d.opts.Job.Env})
}

// openPage opens an address in the foremost browser that may be used, or else starts one. app, if set, says which.
func (d *Desk) openPage(ctx context.Context, title, address, app string) (*host.Scene, error) {
	windows, err := d.hold(ctx, title)
	if err != nil {
		return nil, err
	}
	used := ""
	for _, w := range windows {
		if !isBrowser(w.App) || w.Dialog || app != "" && !w.App.Is(app) {
			continue
		}
		scene, err := d.read(ctx, w, false)
		if err != nil {
			continue
		} else if !d.rules.Allows(host.Window{App: w.App}, address) {
			return nil, errPrivate
		}
		if _, err := d.replay(ctx, move{scene: scene, node: -1, step: skill.Step{Do: skill.Open, Value: skill.Literal(address)}}, d.admit); err != nil {
			return nil, err
		}
		used = w.App.ID
		break
	}
	browsers := strings.Fields("com.apple.safari chromium google-chrome chromium-browser firefox")
	if app != "" {
		browsers = []string{app}
	}
	for _, browser := range browsers {
		if used == "" && d.rules.Allows(host.Window{App: host.App{ID: browser}}, address) && d.launch(ctx, browser, address) == nil {
			used = browser
		}
	}
	if used == "" {
		return nil, errors.New("no browser that may show that page could be started; ask the person to open it")
	}
	scene, err := d.await(ctx, d.opts.Job.Timeouts.Launch, true, func(w host.Window) bool { return w.Active && isBrowser(w.App) })
	if err == nil {
		d.diary.Opened(scene)
	}
	return scene, err
}

// await returns a scene of the first window that fits, once it has stopped filling. page says that it must show a web page.
func (d *Desk) await(ctx context.Context, timeout time.Duration, page bool, fits func(host.Window) bool) (*host.Scene, error) {
	var last *host.Scene
	failure := errors.New("no such window came forward")
	for began, changed := time.Now(), time.Now(); time.Since(began) < timeout && ctx.Err() == nil; time.Sleep(lookEvery) {
		windows, err := d.host.Windows(ctx)
		i := slices.IndexFunc(windows, fits)
		if err != nil || i < 0 {
			continue
		}
		switch scene, err := d.read(ctx, windows[i], false); {
		case errors.Is(err, errPrivate):
			return nil, err
		case err != nil:
			failure = err
		case page && !strings.HasPrefix(scene.URL, "http"):
			failure = errors.New("the page did not load")
		case last == nil || len(last.Nodes) != len(scene.Nodes) || last.URL != scene.URL:
			if last, changed = scene, time.Now(); time.Since(began) > timeout/2 {
				return scene, nil // it never rests
			}
		case time.Since(changed) > steadyTime && (len(scene.Nodes) > 1 || time.Since(changed) > patience):
			return scene, nil
		}
	}
	if last != nil {
		return last, ctx.Err()
	}
	return nil, errors.Join(ctx.Err(), fmt.Errorf("it was asked for, but %w; look before you try again", failure))
}
