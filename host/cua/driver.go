// Package cua acts on a desktop through cua-driver, and so leaves the pointer
// and the front window to the person where the system allows.
//
// Only actions go to the driver. It has no durable ids, reads no values from
// web fields and cannot observe, so all reading and checking stays with the native host.
package cua

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/leap-app/leap/host"
)

// callTimeout is how long the driver gets to start, or to answer, before it counts as hung.
const callTimeout = 20 * time.Second

// Driver keeps one cua-driver process. It starts it when it is needed, and again
// after it has died or hung. The zero Driver is ready, and safe for concurrent use.
type Driver struct {
	timeout time.Duration // zero means callTimeout

	mu      sync.Mutex // held during a call: the driver serves one at a time
	process *process
	closed  bool
}

// Over returns a desktop that is read through native and acted on through the
// executable at path. It serves one run or batch. The driver is running when it returns.
func (d *Driver) Over(ctx context.Context, native host.Host, path string) (*Host, error) {
	if _, err := d.Start(ctx, path); err != nil {
		return nil, err
	}
	h := &Host{Host: native, driver: d, path: path, mac: runtime.GOOS == "darwin", patience: handsWait}
	h.input.Open = h.listen
	return h, nil
}

// Start makes sure that the executable at path is running and fit for use, and returns its version.
func (d *Driver) Start(ctx context.Context, path string) (version string, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.start(ctx, path); err != nil {
		return "", err
	}
	return d.process.version, nil
}

// start is Start. d.mu must be held.
func (d *Driver) start(ctx context.Context, path string) error {
	if d.closed {
		return errors.New("the app is quitting")
	}
	if p := d.process; p != nil && p.path == path && p.alive() {
		return nil
	}
	d.stop()
	p, err := spawn(path, runtime.GOOS == "darwin")
	if err != nil {
		return fmt.Errorf("cua-driver cannot be started (%v); %s", err, advice)
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if err := p.greet(ctx); err != nil {
		p.kill()
		return fmt.Errorf("%s is not a cua-driver that Leap can use (%s); %s", path, host.Tidy(fmt.Sprint(err, " ", string(p.said.text))), advice)
	}
	if err := p.permitted(ctx); err != nil {
		p.kill() // only a new process sees a new permission
		return err
	}
	d.process = p
	return nil
}

func (d *Driver) stop() {
	if d.process != nil {
		d.process.kill()
		d.process = nil
	}
}

// Close ends the driver for good.
func (d *Driver) Close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.closed = true
	d.stop()
}

// read calls a tool that changes nothing, and so may be called again if the driver fails.
func (d *Driver) read(ctx context.Context, path, tool string, in args, result any) (err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for range 2 {
		if err := cmp.Or(ctx.Err(), d.start(ctx, path)); err != nil {
			return err
		}
		limited, cancel := context.WithTimeout(ctx, cmp.Or(d.timeout, callTimeout))
		err = d.process.call(limited, tool, in, result)
		if cancel(); d.process.alive() {
			break
		}
	}
	return cmp.Or(ctx.Err(), err)
}

// act calls a tool that acts, once. It does not give up on a call when ctx
// ends: a driver that is killed in the middle of one may leave a key held down.
func (d *Driver) act(ctx context.Context, path, tool string, in args) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := cmp.Or(d.start(ctx, path), ctx.Err()); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cmp.Or(d.timeout, callTimeout))
	defer cancel()
	err := d.process.call(ctx, tool, in, nil)
	if f, ok := errors.AsType[*failure](err); err == nil || ok && f.refused {
		return err
	}
	return fmt.Errorf("%w; %w", err, host.ErrUnsure)
}
