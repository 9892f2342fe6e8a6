//go:build linux

package linux

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/record"
	"github.com/jezek/xgb/xproto"

	"github.com/leap-app/leap/host"
)

// recordInput streams the keyboard and pointer through the RECORD extension,
// which copies events and cannot delay them. RECORD answers one request with
// endless replies, which xgb cannot take, so they come over a socket of our own.
func (h *Host) recordInput(ctx context.Context) error {
	d := h.x
	id, err := record.NewContextId(d.conn)
	if err == nil {
		err = record.CreateContextChecked(d.conn, id, 0, 1, 1, []record.ClientSpec{record.CsAllClients},
			[]record.Range{{DeviceEvents: record.Range8{First: xproto.KeyPress, Last: xproto.MotionNotify}}}).Check()
	}
	if err != nil {
		return fmt.Errorf("cannot observe input on display %s (%w); run `leap daemon restart`", d.name, err)
	}
	conn, err := dialX(d.conn.DisplayNumber)
	if err != nil {
		record.FreeContext(d.conn, id)
		return fmt.Errorf("cannot observe input on display %s, which must be local: %w", d.name, err)
	}
	context.AfterFunc(ctx, func() {
		conn.Close()
		record.FreeContext(d.conn, id)
	})
	const enableContext = 5
	d.conn.ExtLock.RLock()
	request := binary.LittleEndian.AppendUint32([]byte{d.conn.Extensions["RECORD"], enableContext, 2, 0}, uint32(id))
	d.conn.ExtLock.RUnlock()
	r := bufio.NewReader(conn)
	if _, err = conn.Write(request); err == nil {
		_, err = readReply(r) // "start of data"
	}
	if err != nil {
		return fmt.Errorf("cannot observe input on display %s: %w", d.name, err)
	}
	go func() {
		for {
			events, err := readReply(r)
			if err != nil {
				if ctx.Err() == nil {
					h.input.Emit(host.Event{Kind: host.Lost, At: time.Now(), Text: "the connection to the display ended"})
				}
				return
			}
			for raw := range slices.Chunk(events, 32) {
				if e, ok := h.translate(raw); ok {
					h.input.Emit(e)
				}
			}
		}
	}()
	return nil
}

// readReply returns the body of the next reply, skipping ordinary events.
func readReply(r io.Reader) ([]byte, error) {
	head := make([]byte, 32)
	for {
		if _, err := io.ReadFull(r, head); err != nil {
			return nil, err
		}
		switch head[0] {
		case 0:
			return nil, fmt.Errorf("the X server answered with error %d", head[1])
		case 1:
			body := make([]byte, 4*binary.LittleEndian.Uint32(head[4:]))
			_, err := io.ReadFull(r, body)
			return body, err
		}
	}
}

func (h *Host) translate(raw []byte) (host.Event, bool) {
	if len(raw) < 32 {
		return host.Event{}, false
	}
	in := input{kind: raw[0] & 0x7f, detail: raw[1]}
	e := host.Event{At: time.Now(), Point: host.Point{X: int(int16(xgb.Get16(raw[20:]))), Y: int(int16(xgb.Get16(raw[22:])))}}
	if in.kind == xproto.MotionNotify {
		in.detail, in.at = 0, e.Point
	}
	if in.kind == xproto.KeyRelease || h.own.claim(in) {
		return e, false
	}
	switch {
	case in.kind == xproto.MotionNotify:
		e.Kind = host.PointerMove
	case in.kind == xproto.KeyPress:
		e.Kind = host.KeyDown
		e.Key, e.Text = h.x.keys.Load().decode(in.detail, xgb.Get16(raw[28:]))
		return e, e.Key != "" || e.Text != ""
	case in.detail >= 1 && in.detail <= 3:
		e.Kind, e.Button = host.PointerUp, []host.Button{host.Left, host.Middle, host.Right}[in.detail-1]
		if in.kind == xproto.ButtonPress {
			e.Kind = host.PointerDown
		}
	case in.detail <= 7 && in.kind == xproto.ButtonPress:
		e.Kind = host.Scroll
	default:
		return e, false
	}
	return e, true
}

// input is one core event: a key, a button, or a move to at.
type input struct {
	kind, detail byte
	at           host.Point
}

// ownInput tells Leap's input from the person's. X marks neither, so each event
// that Leap sends is noted here and struck off when RECORD reports it.
type ownInput struct {
	mu   sync.Mutex
	sent []input
	last time.Time
}

// ownInputLife bounds how long an event that was never reported can mask one of the person's.
const ownInputLife = 2 * time.Second

func (o *ownInput) note(in input) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if time.Since(o.last) > ownInputLife {
		o.sent = nil
	}
	o.sent, o.last = append(o.sent, in), time.Now()
}

func (o *ownInput) claim(in input) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	i := slices.Index(o.sent, in)
	if i < 0 || time.Since(o.last) > ownInputLife {
		return false
	}
	o.sent = o.sent[i+1:] // events arrive in order, so those before it never will
	return true
}

// dialX opens and authenticates a bare connection to a local display.
func dialX(number int) (net.Conn, error) {
	conn, err := net.Dial("unix", "/tmp/.X11-unix/X"+strconv.Itoa(number))
	if err != nil {
		return nil, err
	}
	scheme, cookie := readCookie(strconv.Itoa(number))
	hello := []byte{'l', 0, 11, 0, 0, 0, byte(len(scheme)), 0, byte(len(cookie)), 0, 0, 0}
	for _, field := range [][]byte{scheme, cookie} {
		hello = append(append(hello, field...), make([]byte, -len(field)&3)...)
	}
	head := make([]byte, 8)
	if _, err = conn.Write(hello); err == nil {
		_, err = io.ReadFull(conn, head)
	}
	if err == nil {
		_, err = io.CopyN(io.Discard, conn, 4*int64(xgb.Get16(head[6:])))
	}
	if err == nil && head[0] != 1 {
		err = errors.New("the X server refused the connection; check XAUTHORITY")
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

// readCookie finds this machine's entry for a display in the X authority file.
// With none, both results are nil and the server may still admit the user.
func readCookie(number string) (scheme, cookie []byte) {
	path := os.Getenv("XAUTHORITY")
	if path == "" {
		path = filepath.Join(os.Getenv("HOME"), ".Xauthority")
	}
	data, _ := os.ReadFile(path)
	hostname, _ := os.Hostname()
	field := func() (f []byte) {
		if len(data) < 2 || len(data) < 2+int(binary.BigEndian.Uint16(data)) {
			data = nil
			return nil
		}
		end := 2 + int(binary.BigEndian.Uint16(data))
		f, data = data[2:end], data[end:]
		return f
	}
	const anyHost, localHost = 0xffff, 0x100
	for len(data) > 2 {
		family := binary.BigEndian.Uint16(data)
		data = data[2:]
		address, display, scheme, cookie := string(field()), string(field()), field(), field()
		if (family == anyHost || family == localHost && address == hostname) && (display == "" || display == number) && string(scheme) == "MIT-MAGIC-COOKIE-1" {
			return scheme, cookie
		}
	}
	return nil, nil
}
