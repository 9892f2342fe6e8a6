package cua

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/leap-app/leap/host"
)

const (
	// The bounds of the driver's reading of a window.
	maxElements, maxDepth, walkMillis = 30_000, 100, 8000
	// maxShift bounds how far the driver's frames may lie from the native ones. It misjudges some windows' borders.
	maxShift = 64
)

// errNoToken means that the driver does not list an element, or that it cannot be told from another there.
var errNoToken = errors.New("cua-driver cannot single out the element")

// entry is an element as the driver lists it. Its token is good until the window is read again.
type entry struct {
	Token string `json:"element_token"`
	Role  string
	Label string
	Frame struct{ X, Y, W, H float64 }
}

func (e entry) bounds() host.Rect {
	return host.Rect{X: int(e.Frame.X), Y: int(e.Frame.Y), W: int(e.Frame.W), H: int(e.Frame.H)}
}

// token has the driver read a window, and returns its token for an element.
func (h *Host) token(ctx context.Context, w host.Window, el host.Element) (string, error) {
	scene, err := h.Host.Scene(ctx, w, host.Scope{Page: el.Is(host.Web)})
	if err != nil {
		return "", err
	}
	var state struct{ Elements []entry }
	err = h.driver.read(ctx, h.path, "get_window_state", args{"pid": w.PID, "window_id": w.ID, "include_screenshot": false,
		"max_elements": maxElements, "max_depth": maxDepth, "timeout_ms": walkMillis}, &state)
	if _, answered := errors.AsType[*failure](err); err != nil && !answered { // a window that it cannot read has no tokens
		return "", err
	}
	// That can take a second, in which a list may have moved up by a row.
	now, err := h.unchanged(ctx, el)
	if err != nil {
		return "", err
	}
	if found, ok := match(el, scene, state.Elements); ok && now.Bounds == el.Bounds {
		return found.Token, nil
	}
	return "", errNoToken
}

// unchanged reads an element again, and fails if it has become another.
func (h *Host) unchanged(ctx context.Context, el host.Element) (host.Element, error) {
	now, err := h.Host.Read(ctx, el.Ref)
	if err == nil && (now.Role != el.Role || now.Name != el.Name) {
		err = errors.New("the element changed just before the action, so nothing was done")
	}
	return now, err
}

// match returns the one entry that has an element's role, name and frame.
func match(el host.Element, scene *host.Scene, entries []entry) (found entry, ok bool) {
	by, ok := shift(scene, entries, el.Is(host.Web))
	if !ok {
		return found, false
	}
	n := 0
	for _, e := range entries {
		if alike(el, e) && offset(el, e).Near(by, 1) {
			found, n = e, n+1
		}
	}
	return found, n == 1 && found.Token != ""
}

func offset(el host.Element, e entry) host.Point {
	return host.Point{X: e.bounds().X - el.Bounds.X, Y: e.bounds().Y - el.Bounds.Y}
}

// shift measures how far the driver's frames lie from the native ones, by the
// controls that have no twin. Most of them must agree.
func shift(scene *host.Scene, entries []entry, web bool) (by host.Point, ok bool) {
	const enough = 500 // controls; the work grows with their number times that of the entries
	var controls []host.Element
	for _, n := range scene.Nodes {
		if (n.Role.IsControl() || n.Is(host.Pressable)) && n.Is(host.Web) == web {
			controls = append(controls, n.Element)
		}
	}
	var offsets []host.Point
	for _, el := range controls[:min(len(controls), enough)] {
		if e, one := only(entries, func(e entry) bool { return alike(el, e) }); one {
			if _, one := only(controls, func(other host.Element) bool { return alike(other, e) }); one {
				offsets = append(offsets, offset(el, e))
			}
		}
	}
	for _, by := range offsets {
		agree := slices.DeleteFunc(slices.Clone(offsets), func(p host.Point) bool { return !p.Near(by, 1) })
		if 2*len(agree) > len(offsets) {
			return by, by.Near(host.Point{}, maxShift)
		}
	}
	return by, false
}

func only[T any](list []T, fits func(T) bool) (found T, ok bool) {
	i := slices.IndexFunc(list, fits)
	if i < 0 {
		return found, false
	}
	return list[i], !slices.ContainsFunc(list[i+1:], fits)
}

// alike reports whether an entry could be an element, wherever it lies.
func alike(el host.Element, e entry) bool {
	size := host.Point{X: e.bounds().W, Y: e.bounds().H}
	if el.Bounds.Empty() || !size.Near(host.Point{X: el.Bounds.W, Y: el.Bounds.H}, 1) {
		return false
	}
	role := strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(e.Role, "AX"), " ", ""))
	if names := roleNames(el.Role); names != "" && !slices.Contains(strings.Fields(names), role) {
		return false
	}
	// The driver labels a field by its value or by a guess, and what has no name by its text.
	return el.Name == "" || el.Role.IsText() || host.Tidy(e.Label) == host.Tidy(el.Name)
}

// roleNames lists what AT-SPI and a Mac call a role. It is empty for one that goes by many names.
func roleNames(role host.Role) string {
	switch role {
	case host.PushButton:
		return "pushbutton button togglebutton pushbuttonmenu menubutton popupbutton combobox tablecolumnheader disclosuretriangle"
	case host.Checkbox:
		return "checkbox switch togglebutton"
	case host.Radio:
		return "radiobutton"
	case host.Link:
		return "link"
	case host.TextField, host.TextArea:
		return "text entry textfield textarea combobox"
	case host.Password:
		return "passwordtext textfield securetextfield"
	case host.Menu, host.MenuItem:
		return "menu menuitem checkmenuitem radiomenuitem menubaritem"
	case host.PageTab:
		return "pagetab radiobutton"
	}
	return ""
}
