package standin

import (
	"fmt"

	"github.com/leap-app/leap/darwin/objc"
	"github.com/leap-app/leap/host"
)

// Column places nodes one below another at the top of an area, and returns them.
// A label shares a row with the node that follows it.
func Column(area host.Rect, nodes ...*Node) (out []*Node) {
	for row, n := range nodes {
		place(n, host.Rect{X: area.X + 130, Y: area.Y + 10 + 30*row, W: 200, H: 22})
		if n.Label != nil {
			n.Label.Frame = host.Rect{X: area.X + 10, Y: n.Frame.Y, W: 100, H: 22}
			out = append(out, n.Label)
		}
		out = append(out, n)
	}
	return out
}

// place gives a node a frame, and its children equal parts of it from left to right.
func place(n *Node, frame host.Rect) {
	n.Frame = frame
	for i, kid := range n.Kids {
		w := frame.W / len(n.Kids)
		place(kid, host.Rect{X: frame.X + i*w, Y: frame.Y, W: w, H: frame.H})
	}
}

// Text returns a piece of static text.
func Text(text string) *Node { return &Node{Role: "AXStaticText", Value: text} }

// Group returns a container, such as a paragraph.
func Group(kids ...*Node) *Node { return &Node{Role: "AXGroup", Kids: kids} }

// Button returns a push button.
func Button(title string, press func()) *Node {
	return &Node{Role: "AXButton", Title: title, OnPress: press}
}

// Window returns a standard window with a column of nodes.
func Window(title string, frame host.Rect, nodes ...*Node) *Node {
	return &Node{Role: "AXWindow", Subrole: "AXStandardWindow", Title: title, Frame: frame, Kids: Column(frame, nodes...)}
}

// Menu returns a title of the menu bar with its menu, and Item one of its items, which may hold a submenu.
func Menu(title string, items ...*Node) *Node {
	return &Node{Role: "AXMenuBarItem", Title: title, Kids: []*Node{{Role: "AXMenu", Kids: items}}}
}

// Item is described at Menu.
func Item(title string, press func(), submenu ...*Node) *Node {
	n := &Node{Role: "AXMenuItem", Title: title, OnPress: press}
	if submenu != nil {
		n.Kids = []*Node{{Role: "AXMenu", Kids: submenu}}
	}
	return n
}

// Booking is a form that lists what it has saved.
type Booking struct {
	*App
	Guest, Ticket, Vegetarian, Password, Book *Node
	Form                                      *Node // what holds the controls
	Saved                                     []string
}

func newBooking(app *App) (*Booking, []*Node) {
	b := &Booking{App: app,
		Guest:      &Node{Role: "AXTextField", Label: Text("Name"), Value: ""},
		Ticket:     &Node{Role: "AXPopUpButton", Label: Text("Ticket"), Value: "Standing", Options: []string{"Standing", "Stalls", "Balcony"}},
		Vegetarian: &Node{Role: "AXCheckBox", Title: "Vegetarian", Value: 0},
		Password:   &Node{Role: "AXTextField", Subrole: "AXSecureTextField", Label: Text("Password"), Value: ""},
	}
	status := Text("")
	b.Book = Button("Book", func() {
		b.Saved = append(b.Saved, fmt.Sprintf("%s, %s, %v, %s", b.Guest.Value, b.Ticket.Value, b.Vegetarian.Value, b.Password.Value))
		status.Value = fmt.Sprintf("Saved %s", b.Guest.Value)
		b.Guest.Value, b.Ticket.Value, b.Vegetarian.Value, b.Password.Value = "", "Standing", 0, ""
	})
	return b, []*Node{b.Guest, b.Ticket, b.Vegetarian, b.Password, b.Book, Group(status)}
}

// NativeBooking returns the form as an AppKit app exposes it.
func NativeBooking() *Booking {
	b, controls := newBooking(&App{Bundle: "com.example.Booking", Name: "Booking", Menus: []*Node{Menu("Booking", Item("Quit", nil))}})
	b.Guest.ID = "_NS:12"
	b.Form = Window("Book a ticket", host.Rect{X: 100, Y: 100, W: 500, H: 400}, controls...)
	b.Windows = []*Node{b.Form}
	return b
}

// WebBooking returns the form as a page in Safari, Chrome or an Electron app, with any more nodes below it.
func WebBooking(engine Engine, more ...*Node) *Booking {
	names := map[Engine][2]string{WebKit: {"com.apple.Safari", "Safari"}, Chromium: {"com.google.Chrome", "Google Chrome"}, Electron: {"com.example.Chat", "Chat"}}[engine]
	b, controls := newBooking(&App{Bundle: names[0], Name: names[1], Engine: engine, Menus: []*Node{Menu("File", Item("Print", nil))}})
	const url = "https://tickets.example/book"
	frame, view := host.Rect{X: 620, Y: 40, W: 700, H: 600}, host.Rect{X: 620, Y: 90, W: 700, H: 550}
	controls = append(controls, more...)
	b.Form = &Node{Role: "AXWebArea", Description: "Book a ticket", URL: url, Frame: view, Kids: Column(view, controls...)}
	b.Form.Frame.H = max(view.H, 30*len(controls)+20)
	toolbar := &Node{Role: "AXToolbar", Kids: []*Node{Button("Back", nil), {Role: "AXTextField", Description: "Address", Value: url}}}
	place(toolbar, host.Rect{X: 620, Y: 40, W: 700, H: 50})
	b.Windows = []*Node{Window("Book a ticket", frame)}
	b.Windows[0].Kids = []*Node{toolbar, {Role: "AXGroup", Frame: view, Kids: []*Node{{Role: "AXScrollArea", Frame: view, Kids: []*Node{b.Form}}}}}
	return b
}

// DateField returns a page's blank date field, with its segments as in the United States.
func DateField(label string) *Node {
	segment := func(most int) *Node {
		return &Node{Role: "AXIncrementor", Value: 0, More: map[string]any{"AXMinValue": 1, "AXMaxValue": most, "AXValueDescription": ""}}
	}
	return &Node{Role: "AXDateField", Label: Text(label), Kids: []*Node{Group(segment(12), Text("/"), segment(31), Text("/"), segment(275760))}}
}

// Editor is a text editor whose File > Export > As Text… opens a panel that another process serves.
type Editor struct {
	*App
	Service  *App // must be running too
	Document *Node
	Exported map[string]string
}

// NewEditor returns an editor with some text in its document.
func NewEditor(text string) *Editor {
	e := &Editor{App: &App{Bundle: "com.apple.TextEdit", Name: "TextEdit"}, Exported: map[string]string{},
		Service: &App{PID: 6_000_000, Bundle: "com.apple.appkit.xpc.openAndSavePanelService", Name: "Open and Save Panel Service"}}
	frame, status := host.Rect{X: 200, Y: 150, W: 600, H: 500}, Text("")
	window := Window("Log", frame, status)
	e.Document = &Node{Role: "AXTextArea", ID: "First Text View", Value: text, Frame: host.Rect{X: 200, Y: 200, W: 600, H: 450}}
	window.Kids = append(window.Kids, &Node{Role: "AXScrollArea", Frame: e.Document.Frame, Kids: []*Node{e.Document}})
	plain := window.Kids
	export := func() {
		name := &Node{Role: "AXTextField", Label: Text("Save As:"), Value: "Untitled", allSelected: true}
		save := Button("Save", func() {
			e.Exported[name.Text()], status.Value = e.Document.Text(), "Exported "+name.Text()
			window.Kids, e.Focus = plain, e.Document
		})
		area := host.Rect{X: 300, Y: 250, W: 400, H: 200}
		window.Kids, e.Focus = append(plain[:len(plain):len(plain)], &Node{Role: "AXSheet", Description: "save", Server: e.Service.PID, Frame: area,
			Kids: Column(area, name, save), More: map[string]any{"AXDefaultButton": save}}), name
	}
	closeAll := Item("Close All", nil)
	closeAll.More = map[string]any{"alternate": true}
	e.Menus = []*Node{Menu("TextEdit", Item("Quit", nil)),
		Menu("File", Item("Close", nil), closeAll, &Node{Role: "AXMenuItem", Disabled: true}, Item("Export", nil, Item("As Text…", export)))}
	e.Windows = []*Node{window}
	return e
}

// Element returns a new AXUIElement for a node, which the caller must release.
func (m *Mac) Element(n *Node) objc.ID { return Get(m, func() ref { return m.create(n) }) }
