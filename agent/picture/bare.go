package picture

import (
	"fmt"
	"slices"

	"github.com/leap-app/leap/host"
)

const (
	// mark begins every Ref and ID that this package makes up.
	mark = "leap-picture-"
	// paneID is that of the element which fills a window that has none.
	paneID = mark + "pane"

	// titleBar is the most height, in points, of what the system draws above an app's own content.
	titleBar = 32
)

// emptyScene stands for a window that cannot be read.
func emptyScene(w host.Window) *host.Scene {
	frame := host.Element{Ref: host.Ref(fmt.Sprint(mark, "frame:", w.ID)), Role: host.Frame, Bounds: w.Bounds}
	return &host.Scene{Window: w, Nodes: []host.Node{{Element: frame, Parent: -1}}}
}

// with returns a scene that has one more element in its root.
func with(scene *host.Scene, el host.Element) *host.Scene {
	return &host.Scene{Window: scene.Window, URL: scene.URL, Partial: scene.Partial, Nodes: append(slices.Clip(scene.Nodes), host.Node{Element: el})}
}

// withPane returns a window's scene, which is nil or hollow, with a pane to take its clicks.
func withPane(w host.Window, scene *host.Scene) *host.Scene {
	pane := host.Element{Ref: host.Ref(fmt.Sprint(paneID, ":", w.ID)), Role: host.Image, ID: paneID, State: host.Pressable, Bounds: body(w)}
	if scene == nil {
		scene, pane.Bounds = emptyScene(w), w.Bounds
	}
	return with(scene, pane)
}

func body(w host.Window) host.Rect {
	return host.Rect{X: w.Bounds.X, Y: w.Bounds.Y + titleBar, W: w.Bounds.W, H: w.Bounds.H - titleBar}
}

// hollow reports whether a scene has nothing but what the system gives every
// window. On a Mac that is a title, its three buttons and the menus.
func hollow(scene *host.Scene) bool {
	content := body(scene.Window)
	for i, n := range scene.Nodes {
		plain := i == 0 && n.Role == host.Frame || (n.Role == host.Group || n.Role == host.Image) && n.Name == ""
		if !plain && (n.Bounds.Empty() || content.Has(n.Bounds.Center()) || n.Is(host.Offscreen)) && scene.Enclosing(i, host.Menu, host.MenuItem) < 0 {
			return false
		}
	}
	return scene.URL == "" && content.H > titleBar
}
