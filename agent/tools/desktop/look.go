package desktop

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/image/draw"

	"github.com/leap-app/leap/agent/llm"
	"github.com/leap-app/leap/agent/picture"
	"github.com/leap-app/leap/agent/safety/policy"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/agent/tools"
	"github.com/leap-app/leap/host"
)

const (
	maxWindows = 20   // listed
	maxSide    = 1280 // of a screenshot, in pixels
)

type lookArgs struct {
	Window string `json:"window,omitempty" jsonschema:"a window's id, or a part of its title or its app's name; by default the one in front"`
	Page   int    `json:"page,omitempty" jsonschema:"which part of a long outline, from 1"`
}

func (d *Desk) look(_ context.Context, args lookArgs) (tools.Action, error) {
	return tools.Action{Title: "Look at " + cmp.Or(skill.Plain(args.Window), "the screen"), Need: policy.Need{Category: policy.Look}, Idempotent: true,
		Do: func(ctx context.Context, _ tools.Asker) (tools.Result, error) {
			windows, err := d.host.Windows(ctx)
			if err != nil {
				return tools.Result{}, err
			}
			list := d.list(ctx, windows)
			scene, err := d.choose(ctx, windows, args.Window, args.Page <= 1)
			if err == nil {
				if d.window = scene.Window.ID; args.Page > 1 && scene.Partial {
					scene, err = d.read(ctx, scene.Window, true)
				} else {
					d.diary.Saw(windows, scene, true)
				}
			}
			if err != nil {
				return tools.Result{Text: list + "\n" + d.mask(err.Error()), Failed: true}, ctx.Err()
			}
			return tools.Result{Text: list + "\n" + d.outline(ctx, scene, max(args.Page, 1), pageLines)}, nil
		}}, nil
}

// list names the windows that may be read, front to back, and counts the rest.
func (d *Desk) list(ctx context.Context, windows []host.Window) string {
	text, listed := "Windows, front to back:\n", 0
	for _, w := range windows {
		if listed == maxWindows || d.closed(w) {
			continue
		}
		if isBrowser(w.App) { // its title is its page's, which a rule may withhold
			if _, err := d.read(ctx, w, false); err != nil {
				continue
			}
		}
		text, listed = text+d.describe(w)+"\n", listed+1
	}
	if listed < len(windows) {
		text += fmt.Sprintf("%d more are not listed. Terminals, password managers and private windows never are.\n", len(windows)-listed)
	}
	return text
}

func (d *Desk) describe(w host.Window) string {
	kind := "window"
	if w.Dialog {
		kind = "dialog"
	}
	return fmt.Sprintf("%s %d %s of %s", kind, w.ID, skill.Quote(d.mask(w.Title)), skill.Plain(w.App.ID))
}

// choose reads the window that a name means. With no name it is the one last used or,
// if there is none or front is set, the foremost that may be read.
func (d *Desk) choose(ctx context.Context, windows []host.Window, name string, front bool) (*host.Scene, error) {
	last := slices.IndexFunc(windows, func(w host.Window) bool { return w.ID == d.window })
	if name == "" && !front && last >= 0 {
		return d.read(ctx, windows[last], false)
	}
	if i := slices.IndexFunc(windows, func(w host.Window) bool { return strconv.FormatUint(w.ID, 10) == name }); i >= 0 {
		return d.read(ctx, windows[i], false)
	}
	var found []*host.Scene
	var failure error
	for _, w := range windows {
		if d.closed(w) || name == "" && w.Minimized || !w.App.Is(name) && !strings.Contains(strings.ToLower(w.Title), strings.ToLower(name)) {
			continue
		}
		switch scene, err := d.read(ctx, w, false); {
		case errors.Is(err, errPrivate):
		case name == "":
			return scene, err
		case err != nil:
			failure = err
		default:
			found = append(found, scene)
		}
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return nil, fmt.Errorf("%d windows fit %s; give the id that desktop_look lists", len(found), skill.Quote(name))
	}
	return nil, cmp.Or(failure, errors.New("there is no such window that you may use; desktop_look lists them, and desktop_open opens an app or a page"))
}

// current is choose for an action.
func (d *Desk) current(ctx context.Context, name string) (*host.Scene, error) {
	windows, err := d.host.Windows(ctx)
	if err != nil {
		return nil, err
	}
	return d.choose(ctx, windows, name, false)
}

type screenshotArgs struct {
	Window string `json:"window,omitempty" jsonschema:"as for desktop_look; by default the one last used"`
}

func (d *Desk) screenshot(_ context.Context, args screenshotArgs) (tools.Action, error) {
	if !d.opts.Pictures {
		return tools.Action{}, errors.New("pictures of the screen are off; use desktop_look, or ask the person to run `leap config set visual.track_enabled true`")
	}
	return tools.Action{Title: "Take a picture of " + cmp.Or(skill.Plain(args.Window), "the window"), Need: policy.Need{Category: policy.Look}, Idempotent: true,
		Do: func(ctx context.Context, _ tools.Asker) (tools.Result, error) {
			scene, err := d.current(ctx, args.Window)
			if err != nil {
				return tools.Result{}, err
			}
			data, err := picture.Snap(ctx, d.host, d.rules, scene.Window)
			if err == nil {
				data, err = shrink(data)
			}
			if err != nil {
				return tools.Result{}, fmt.Errorf("no picture was taken: %w", err)
			}
			return tools.Result{Text: "A picture of " + d.describe(scene.Window) + ". What is black is withheld, or covered by another window.",
				Images: []llm.Image{{Type: "image/png", Data: data}}}, nil
		}}, nil
}

// shrink scales a PNG down until neither side is longer than maxSide.
func shrink(data []byte) ([]byte, error) {
	whole, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	size := whole.Bounds().Size()
	longest := max(size.X, size.Y)
	if longest <= maxSide {
		return data, nil
	}
	small := image.NewRGBA(image.Rect(0, 0, max(size.X*maxSide/longest, 1), max(size.Y*maxSide/longest, 1)))
	draw.ApproxBiLinear.Scale(small, small.Rect, whole, whole.Bounds(), draw.Src, nil)
	var out bytes.Buffer
	err = png.Encode(&out, small)
	return out.Bytes(), err
}
