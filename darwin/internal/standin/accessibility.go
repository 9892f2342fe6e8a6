package standin

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/leap-app/leap/darwin/objc"
	"github.com/leap-app/leap/host"
)

// AXError values, for Fail and ThenFails.
const (
	Failure        int32 = -25200
	InvalidElement int32 = -25202
	CannotComplete int32 = -25204
	NoAttribute    int32 = -25205
	NoAction       int32 = -25206
	notImplemented int32 = -25208
	apiDisabled    int32 = -25211
	noValue        int32 = -25212
)

// hangTime stands for the time-out of a call to an app that does not answer.
const hangTime = 300 * time.Millisecond

// element is an AXUIElement. The system-wide one has no node.
type element struct {
	node    *Node
	timeout float32
}

type observer struct {
	pid      int
	callback uintptr
	source   *source
	ref      ref                // of source
	wants    map[string]uintptr // notifications, with their refcons
	busy     bool
}

func (o *observer) free(m *Mac) {
	if o.busy {
		m.crash("an observer is released while its callback runs")
	}
	m.observers = slices.DeleteFunc(m.observers, func(other *observer) bool { return other == o })
}

// Observed reports whether a process's notifications would be heard.
func (m *Mac) Observed(pid int) bool {
	return Get(m, func() bool {
		return slices.ContainsFunc(m.observers, func(o *observer) bool { return o.pid == pid && o.source.loop != nil })
	})
}

func (m *Mac) notify(n *Node, name string) {
	for _, o := range m.observers {
		if refcon, wanted := o.wants[name]; wanted && o.pid == n.pid && o.source.loop != nil && m.Trusted && (!n.web || n.app.shows()) {
			o.source.loop.jobs <- func() {
				if o.source.loop != nil {
					el, text := m.create(n), m.create(name)
					o.busy, m.inCallback[goroutine()] = true, true
					m.callBack(o.callback, ref(0), el, text, refcon)
					o.busy = false
					delete(m.inCallback, goroutine())
					m.release(el)
					m.release(text)
				}
			}
		}
	}
}

func (m *Mac) running(pid int) *App {
	for _, app := range m.Apps {
		if app.PID == pid {
			return app
		}
	}
	return nil
}

// message is the part that all calls to an app share. It runs f if the call gets through.
func (m *Mac) message(el ref, f func(n *Node) int32) int32 {
	e := as[*element](m, el)
	switch g := goroutine(); {
	case e == nil:
		return -25201
	case e.node == nil:
		m.crash("the system-wide element is asked, and may pass the question to this process")
		return Failure
	case e.node.pid == os.Getpid():
		m.crash("this process is asked about itself")
	case g == m.main, m.inCallback[g]:
		m.crash("an app is waited for on the main thread, or in a callback")
	case m.timeout == 0:
		m.crash("no time-out is set, so a hung app holds each call for six seconds")
	}
	switch n := e.node; {
	case !m.Trusted:
		return apiDisabled
	case m.running(n.pid) == nil:
		return CannotComplete
	case n.app.Hung:
		m.unlocked(func() { time.Sleep(hangTime) })
		return CannotComplete
	case n.epoch != m.epoch:
		return InvalidElement
	}
	return f(e.node)
}

func point(x, y int) box { return box{1, objc.Point{X: float64(x), Y: float64(y)}} }

// frame is a node's frame as its engine reports it: Chromium squeezes what is out of view against the edge.
func (n *Node) frame() host.Rect {
	page := n.up("AXWebArea")
	if page == nil || n.app.Engine == WebKit || !n.web && n != page {
		return n.Frame
	}
	view := page.parent.Frame
	if f := n.Frame.Intersect(view); !f.Empty() {
		return f
	}
	return host.Rect{X: n.Frame.X, Y: min(max(n.Frame.Y, view.Y), view.Y+view.H-1), W: n.Frame.W, H: 1}
}

func (n *Node) children() []*Node {
	if !n.app.shows() {
		return slices.DeleteFunc(slices.Clone(n.Kids), func(kid *Node) bool { return kid.Role == "AXWebArea" })
	}
	return n.Kids
}

// attribute returns nil for one that a node does not have.
func (m *Mac) attribute(n *Node, name string) any {
	text := func(s string) any {
		if s == "" && !n.web {
			return nil
		}
		return s
	}
	link := func(to *Node) any {
		if to == nil {
			return nil
		}
		return to
	}
	if v, ok := n.More[name]; ok {
		return v
	}
	isApp, secure := n == n.app.root, n.Subrole == "AXSecureTextField"
	switch f := n.frame(); {
	case name == "AXRole":
		return n.Role
	case name == "AXSubrole" && n.Subrole != "":
		return n.Subrole
	case name == "AXTitle":
		return text(n.Title)
	case name == "AXDescription":
		return text(n.Description)
	case name == "AXIdentifier" && !n.web, name == "AXDOMIdentifier" && n.web:
		return text(n.ID)
	case name == "AXDOMClassList" && n.web:
		return []string{}
	case name == "AXURL" && n.URL != "":
		return address(n.URL)
	case name == "AXValue" && secure && n.web:
		return strings.Repeat("•", len([]rune(n.Text())))
	case name == "AXValue": // even of a native secure field, as a careless toolkit might
		return n.Value
	case name == "AXPosition":
		return point(f.X, f.Y)
	case name == "AXSize":
		return box{2, objc.Size{W: float64(f.W), H: float64(f.H)}}
	case name == "AXEnabled":
		return !n.Disabled
	case name == "AXFocused":
		return n.app.Focus == n
	case name == "AXSelected":
		return len(n.Kids) > 0 && slices.Contains(n.app.open, n.Kids[0]) && n.Role != "AXPopUpButton"
	case name == "AXMinimized":
		return n.Minimized
	case name == "AXParent":
		return link(n.parent)
	case name == "AXTitleUIElement":
		return link(n.Label)
	case name == "AXChildren", name == "AXRows" && n.Role == "AXTable":
		return n.children()
	case name == "AXVisibleRows" && n.Role == "AXTable":
		return slices.DeleteFunc(slices.Clone(n.Kids), func(row *Node) bool { return row.Frame.Intersect(n.parent.Frame).Empty() })
	case name == "AXVerticalScrollBar" && n.Role == "AXScrollArea":
		return link(n.Find("scroll bar"))
	case name == "AXSelectedTextRange" && n.editable():
		return box{4, objc.Range{Location: n.caret}}
	case !isApp:
	case name == "AXWindows":
		return n.app.Windows
	case name == "AXFocusedWindow":
		return link(n.app.keyWindow().up("AXWindow"))
	case name == "AXFocusedUIElement":
		return link(n.app.Focus)
	case name == "AXMenuBar":
		return n.app.bar
	case name == "AXFrontmost":
		return m.Apps[0] == n.app
	case name == "AXEnhancedUserInterface", name == "AXManualAccessibility" && n.app.Engine == Electron:
		return n.app.Flags[name]
	}
	return nil
}

func shift(n *Node, dy int) {
	n.Frame.Y += dy
	for _, kid := range n.Kids {
		shift(kid, dy)
	}
}

func (m *Mac) set(n *Node, name string, value any) int32 {
	switch app := n.app; {
	case n.NoActions:
		return NoAttribute
	case name == "AXFocused":
		m.focus(n)
	case name == "AXValue" && n.Role == "AXScrollBar":
		view, content := n.parent.Frame, n.parent.Kids[0]
		shift(content, view.Y-int(value.(float64)*float64(content.Frame.H-view.H))-content.Frame.Y)
	case name == "AXValue" && n.editable():
		m.setValue(n, value)
	case name == "AXMinimized":
		n.Minimized = value == true
	case name == "AXMain":
	case name == "AXFrontmost":
		m.activate(app)
	case name == "AXEnhancedUserInterface":
		app.Flags[name] = value == true
		return notImplemented
	case name == "AXManualAccessibility" && app.Engine == Electron:
		app.Flags[name] = value == true
	default:
		return NoAttribute
	}
	return 0
}

func (n *Node) actions() (names []string) {
	if n.OnPress != nil || slices.Contains([]string{"AXButton", "AXCheckBox", "AXPopUpButton", "AXMenuItem", "AXMenuBarItem", "AXLink"}, n.Role) {
		names = append(names, "AXPress")
	}
	if n.web {
		names = append(names, "AXScrollToVisible")
	}
	if n.NoActions {
		return nil
	}
	return append(names, map[string][]string{"AXWindow": {"AXRaise"}, "AXMenu": {"AXCancel"}}[n.Role]...)
}

func (m *Mac) perform(n *Node, action string) int32 {
	switch {
	case !slices.Contains(n.actions(), action):
		return NoAction
	case action == "AXRaise":
		n.app.Windows = toFront(n.app.Windows, n)
	case action == "AXCancel":
		m.closeMenus(n.app, 0)
	case action == "AXScrollToVisible":
		page := n.up("AXWebArea")
		shift(page, page.parent.Frame.Center().Y-n.Frame.Center().Y)
	default:
		if m.press(n); n.Options != nil && !n.web {
			return CannotComplete // AppKit answers only when the menu closes
		}
	}
	m.relink()
	return n.ThenFails
}

func (m *Mac) accessibility() map[string]any {
	m.inCallback = map[string]bool{}
	give := func(into *ref, value any) int32 { *into = m.create(value); return 0 }
	return map[string]any{
		"AXIsProcessTrusted":   func() bool { return m.Trusted || m.StaleTrust },
		"pthread_main_np":      func() int32 { return map[bool]int32{true: 1}[goroutine() == m.main] },
		"getpgid":              func(pid int32) int32 { return map[bool]int32{true: -1, false: pid}[m.running(int(pid)) == nil] },
		"AXUIElementGetTypeID": typeOf(&element{}), "AXValueGetTypeID": typeOf(box{}),
		"AXUIElementCreateSystemWide": func() ref { return m.create(&element{}) },
		"AXUIElementCreateApplication": func(pid int32) ref {
			if app := m.running(int(pid)); app != nil {
				return m.create(app.root)
			}
			return m.create(&Node{pid: int(pid)})
		},
		"AXUIElementGetPid": func(el ref, pid *int32) int32 { *pid = int32(as[*element](m, el).node.pid); return 0 },
		"AXUIElementSetMessagingTimeout": func(el ref, seconds float32) int32 {
			if e := as[*element](m, el); e.node == nil {
				m.timeout = seconds
			} else {
				e.timeout = seconds
			}
			return 0
		},
		"_AXUIElementGetWindow": func(el ref, id *uint32) int32 {
			return m.message(el, func(n *Node) int32 {
				if *id = uint32(n.serial); n.pid != n.app.PID { // a panel of another process gives its parent's
					*id = uint32(n.up("AXWindow").serial)
				}
				return 0
			})
		},
		"AXUIElementCopyMultipleAttributeValues": func(el, names ref, _ uint32, into *ref) int32 {
			return m.message(el, func(n *Node) int32 {
				var values []any
				for _, name := range as[array](m, names) {
					v := m.attribute(n, as[string](m, name))
					if status, failed := v.(int32); failed {
						v = box{5, status}
					} else if v == nil && n.serial%2 == 0 { // it may be either
						v = m.constant("kCFNull")
					} else if v == nil {
						v = box{5, noValue}
					}
					values = append(values, v)
				}
				return give(into, values)
			})
		},
		"AXUIElementCopyAttributeValues": func(el, name ref, from, most int, into *ref) int32 {
			return m.message(el, func(n *Node) int32 {
				if list, _ := m.attribute(n, as[string](m, name)).([]*Node); from < len(list) && most > 0 {
					return give(into, list[from:min(len(list), from+most)])
				}
				return -25201
			})
		},
		"AXUIElementGetAttributeValueCount": func(el, name ref, count *int) int32 {
			return m.message(el, func(n *Node) int32 {
				list, _ := m.attribute(n, as[string](m, name)).([]*Node)
				*count = len(list)
				return 0
			})
		},
		"AXUIElementCopyParameterizedAttributeValue": func(el, name, parameter ref, into *ref) int32 {
			return m.message(el, func(n *Node) int32 {
				if as[string](m, name) == "AXCellForColumnAndRow" {
					if at := as[array](m, parameter); n.CellAt != nil {
						if cell := n.CellAt(int(as[float64](m, at[0])), int(as[float64](m, at[1]))); cell != nil {
							cell.app, cell.parent, cell.epoch, cell.pid = n.app, n, n.epoch, n.pid
							return give(into, cell)
						}
					}
					return noValue
				}
				if part := as[box](m, parameter).value.(objc.Range); part.Length > 0 { // each character is 7 by 16
					return give(into, box{3, objc.Rect{X: float64(n.Frame.X + 7*part.Location), Y: float64(n.Frame.Y), W: float64(7 * part.Length), H: 16}})
				}
				return give(into, box{3, objc.Rect{Y: screenH}})
			})
		},
		"AXUIElementIsAttributeSettable": func(el, name ref, yes *bool) int32 {
			return m.message(el, func(n *Node) int32 { *yes = n.editable() && as[string](m, name) == "AXValue"; return 0 })
		},
		"AXUIElementSetAttributeValue": func(el, name, value ref) int32 {
			return m.message(el, func(n *Node) int32 { return m.set(n, as[string](m, name), m.object(value).value) })
		},
		"AXUIElementCopyActionNames": func(el ref, into *ref) int32 {
			return m.message(el, func(n *Node) int32 { return give(into, n.actions()) })
		},
		"AXUIElementPerformAction": func(el, action ref) int32 {
			return m.message(el, func(n *Node) int32 { return m.perform(n, as[string](m, action)) })
		},
		"AXUIElementCopyElementAtPosition": func(el ref, x, y float32, into *ref) int32 {
			return m.message(el, func(n *Node) int32 {
				if found := n.app.at(host.Point{X: int(x), Y: int(y)}); found != nil {
					return give(into, found)
				}
				return noValue
			})
		},
		"AXValueCreate": func(kind uint32, value unsafe.Pointer) ref { return m.create(box{kind, *(*objc.Range)(value)}) },
		"AXValueGetValue": func(r ref, kind uint32, into unsafe.Pointer) bool {
			b := as[box](m, r)
			if b.kind == kind {
				reflect.NewAt(reflect.TypeOf(b.value), into).Elem().Set(reflect.ValueOf(b.value))
			}
			return b.kind == kind
		},
		"AXObserverCreate": func(pid int32, callback uintptr, into *ref) int32 {
			o := &observer{pid: int(pid), callback: callback, source: &source{}, wants: map[string]uintptr{}}
			*into, m.observers = m.create(o), append(m.observers, o)
			o.ref = m.part(*into, o.source)
			return 0
		},
		"AXObserverGetRunLoopSource": func(o ref) ref { return as[*observer](m, o).ref },
		"AXObserverAddNotification": func(o, el, name ref, refcon uintptr) int32 {
			return m.message(el, func(n *Node) int32 {
				if n.app.Starting > 0 {
					n.app.Starting--
					return CannotComplete
				}
				as[*observer](m, o).wants[as[string](m, name)] = refcon
				return 0
			})
		},
	}
}
