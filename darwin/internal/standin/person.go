package standin

import (
	"time"

	"github.com/leap-app/leap/darwin/objc"
	"github.com/leap-app/leap/host"
)

// Person uses a Mac's keyboard and pointer.
type Person struct {
	*Mac
	// Pace is how long they rest before each action.
	Pace time.Duration
}

// Mouse makes one event of a CGEventType, with some flags held.
func (p Person) Mouse(kind uint32, at host.Point, flags uint64) {
	p.Edit(func() {
		p.dispatch(&event{kind: kind, flags: flags, at: objc.Point{X: float64(at.X) + 0.5, Y: float64(at.Y) + 0.5}, fields: map[uint32]int64{}})
	})
}

// ClickAt clicks a point.
func (p Person) ClickAt(at host.Point) {
	p.Edit(func() { p.LastClick = time.Now() })
	for _, kind := range []uint32{moved, leftDown, leftUp} {
		p.Mouse(kind, at, 0)
	}
}

// Click clicks what has a name in the front app: in its open menus, its menu bar or its windows.
func (p Person) Click(name string) {
	time.Sleep(p.Pace)
	p.ClickAt(Get(p.Mac, func() host.Point {
		app := p.Apps[0]
		for i := range app.open {
			if n := app.open[len(app.open)-1-i].Find(name); n != nil {
				return n.Frame.Center()
			}
		}
		if n := app.root.Find(name); n != nil {
			return n.Frame.Center()
		}
		p.t.Errorf("%s has nothing called %q", app.Name, name)
		return host.Point{}
	}))
}

// Type types text that the layout has keys for.
func (p Person) Type(text string) {
	time.Sleep(p.Pace)
	for _, r := range text {
		p.Edit(func() {
			for key := range 256 {
				if code, flags := uint16(key%128), uint64(key/128*shiftFlag); code != 83 && layouts()[p.Layout].typed(code, flags) == r {
					p.dispatch(p.newKey(code, true, flags))
					p.dispatch(p.newKey(code, false, flags))
					return
				}
			}
			p.t.Errorf("the layout %s cannot type %q", p.Layout, r)
		})
		time.Sleep(time.Millisecond)
	}
}

// Press presses and releases a key, such as "tab" or "cmd+shift+s".
func (p Person) Press(name string) {
	time.Sleep(p.Pace)
	p.Down(name, false)
	p.Up(name)
}

// Down presses a key or, with repeat, makes one that is held repeat.
func (p Person) Down(name string, repeat bool) {
	p.Edit(func() {
		code, flags := p.position(name)
		e := p.newKey(code, true, flags)
		e.fields[8] = map[bool]int64{true: 1}[repeat]
		p.dispatch(e)
	})
}

// Up releases a key.
func (p Person) Up(name string) {
	p.Edit(func() {
		code, flags := p.position(name)
		p.dispatch(p.newKey(code, false, flags))
	})
}

// Strike presses the key at a position.
func (p Person) Strike(code uint16) { p.Edit(func() { p.dispatch(p.newKey(code, true, 0)) }) }
