package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"time"
)

// Provider is a way of speaking to an endpoint.
type Provider string

// The providers.
const (
	OpenAI    Provider = "openai" // and all that are compatible with it
	Anthropic Provider = "anthropic"
)

const (
	// maxWait is the longest Retry-After that is waited for, and maxWaits the most waiting for one reply.
	maxWait, maxWaits = time.Minute, 3 * time.Minute
	maxBackoff        = 16 * time.Second
	// restFor is how long an endpoint that has failed is passed over, if there is another.
	restFor = 30 * time.Second
	// beforeFailOver is how often an endpoint is tried again, at most, if there is another.
	beforeFailOver = 1
)

// Address says where a model is.
type Address struct {
	Provider        Provider
	URL, Model, Key string // Key may be empty
}

// An Endpoint is a model at an address, with what has been learned of it. Keep it between requests.
type Endpoint struct {
	Address
	transport http.RoundTripper

	mu     sync.Mutex // guards the rest
	quirks quirks
	failed time.Time
}

// NewEndpoint returns an endpoint that is reached through a transport. With nil, no proxy is used.
func NewEndpoint(at Address, transport http.RoundTripper) *Endpoint {
	if transport == nil {
		transport = &http.Transport{ForceAttemptHTTP2: true, IdleConnTimeout: time.Minute}
	}
	at.URL = strings.TrimRight(at.URL, "/")
	return &Endpoint{Address: at, transport: transport}
}

// String names the model and its host, and never the key.
func (at Address) String() string {
	_, host, _ := strings.Cut(at.URL, "//")
	host, _, _ = strings.Cut(host, "/")
	return at.Model + " at " + host[strings.LastIndex(host, "@")+1:]
}

// Client is a Model that retries, and fails over.
type Client struct {
	Main     *Endpoint
	Fallback *Endpoint // may be nil
	// Retries is how often a failed request is tried again.
	Retries int
	// Stall is how long an endpoint may send nothing. Zero means two minutes.
	Stall time.Duration
	// Backoff is the first wait, which then doubles. Zero means half a second.
	Backoff time.Duration
}

// Complete implements Model. The error is an *Error, or that of ctx. Some
// servers ignore Request.Force, so look at the reply's calls all the same.
func (c Client) Complete(ctx context.Context, req Request, stream func(Delta)) (Reply, error) {
	if stream == nil {
		stream = func(Delta) {}
	}
	if c.Fallback == nil {
		return c.persist(ctx, c.Main, c.Retries, req, stream)
	}
	first, second := c.Main, c.Fallback
	if first.resting() && !second.resting() {
		first, second = second, first
	}
	reply, err := c.persist(ctx, first, min(c.Retries, beforeFailOver), req, stream)
	var one, other *Error
	if !errors.As(err, &one) || one.Fault == Overflow {
		return reply, err
	}
	stream(Delta{Retry: fmt.Sprintf("%s: %s; turning to %s", first, one.Fault, second)})
	if reply, err = c.persist(ctx, second, c.Retries, req, stream); errors.As(err, &other) && other.Fault != Overflow {
		return reply, &Error{one.Fault, one.Message + ". Also, " + other.Message}
	}
	return reply, err
}

func (e *Endpoint) resting() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return time.Since(e.failed) < restFor
}

func (e *Endpoint) noteFailure(at time.Time) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.failed = at
}

// persist asks one endpoint until it answers, or that is no longer worth while.
func (c Client) persist(ctx context.Context, e *Endpoint, retries int, req Request, stream func(Delta)) (Reply, error) {
	e.mu.Lock()
	q := e.quirks
	e.mu.Unlock()
	var waited time.Duration
	for tries := 0; ; {
		said := false
		reply, f := e.attempt(ctx, req, q, cmp.Or(c.Stall, 2*time.Minute), func(d Delta) { said = true; stream(d) })
		switch {
		case f == nil:
			e.mu.Lock()
			defer e.mu.Unlock()
			e.quirks, e.failed = e.quirks|q, time.Time{} // only what has been seen to help is remembered
			return reply, nil
		case ctx.Err() != nil:
			return Reply{}, ctx.Err()
		case f.fault == Overflow:
			return Reply{}, e.explain(f, "")
		}
		if more := f.remedy(e.Provider, req, q); more != 0 {
			if q |= more; said {
				stream(Delta{Retry: "asking again without an option that the model refuses"})
			}
			continue
		}
		backoff := min(cmp.Or(c.Backoff, time.Second/2)<<min(tries, 10), maxBackoff)
		wait, note := cmp.Or(f.after, backoff-rand.N(backoff/4+1)), ""
		switch {
		case f.fault == Refused:
			return Reply{}, e.explain(f, "")
		case f.fault == Unauthorized:
		case wait > maxWait:
			note = fmt.Sprintf(" and asks for a wait of %s, which is too long", wait.Round(time.Second))
		case tries >= retries || waited+wait > maxWaits:
			if tries > 0 {
				note = fmt.Sprintf(" (tried %d times)", tries+1)
			}
		default:
			tries, waited = tries+1, waited+wait
			stream(Delta{Retry: fmt.Sprintf("%s: %s; trying again in %s", e, f.fault, wait.Round(100*time.Millisecond))})
			select {
			case <-ctx.Done():
				return Reply{}, ctx.Err()
			case <-time.After(wait):
			}
			continue
		}
		e.noteFailure(time.Now())
		return Reply{}, e.explain(f, note)
	}
}

// attempt makes one request.
func (e *Endpoint) attempt(ctx context.Context, req Request, q quirks, stall time.Duration, stream func(Delta)) (Reply, *failure) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	x := &exchange{Endpoint: e, stall: stall}
	x.watchdog = time.AfterFunc(stall, func() { cancel(&failure{fault: Stalled, said: "nothing came for " + stall.String()}) })
	defer x.watchdog.Stop()
	if q&noImages != 0 {
		req.Messages = withoutImages(req.Messages)
	}
	if q&noForce != 0 && req.Force != "" {
		req.System += "\n\nReply by calling the tool " + req.Force + "."
	}
	d := &draft{stream: stream}
	var err error
	switch {
	case e.Provider == Anthropic:
		err = x.messages(ctx, req, q, d)
	case q&useResponses != 0:
		err = x.responses(ctx, req, q, d)
	default:
		err = x.chat(ctx, req, q, d)
	}
	var f *failure
	switch {
	case errors.As(err, &f):
	case d.ended: // at most the usage is lost
		return d.reply(e.Model), nil
	case errors.As(context.Cause(ctx), &f):
	case !x.answered:
		f = &failure{fault: Unavailable, said: reason(err)}
	default:
		f = &failure{fault: Cut}
	}
	return Reply{}, f
}

func withoutImages(messages []Message) []Message {
	out := make([]Message, len(messages))
	for i, m := range messages {
		if len(m.Images) > 0 {
			m.Images, m.Text = nil, strings.TrimSpace(m.Text+"\n[An image was left out: this model takes none.]")
		}
		out[i] = m
	}
	return out
}
