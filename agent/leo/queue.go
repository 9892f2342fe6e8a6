package leo

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/leap-app/leap/agent/code/write"
)

const (
	maxQueue    = 32
	maxAttempts = 3
	jobTime     = 15 * time.Minute
	keep        = 30 * 24 * time.Hour
)

// Job is a request that needs an answerer. Its JSON form is stored, and holds no secret.
type Job struct {
	ID           string  `json:"id"`
	Conversation string  `json:"conversation"`
	Request      Request `json:"request"`
	// Redacted says that the prompt has lost a secret.
	Redacted bool     `json:"redacted,omitempty"`
	Dir      string   `json:"dir,omitempty"`
	Env      []string `json:"env,omitempty"`
	Keys     []string `json:"keys,omitempty"` // as Setup.Keep gives them
	// Promised says that the caller has been told to come back for the result. No other job outlives the app.
	Promised bool `json:"promised,omitempty"`
	Attempts int  `json:"attempts,omitempty"`
	// Writing is set before the file is touched. From then on the job is never run again.
	Writing *writing `json:"writing,omitempty"`
	// Result is nil until the job has finished.
	Result map[string]any `json:"result,omitempty"`
}

type writing struct {
	Target string `json:"target"`
	Sum    string `json:"sum"` // of the new content
	Report result `json:"report"`
}

// An entry is a job in the queue, with what is not stored.
type entry struct {
	Job     // guarded by the service's mu
	request Request
	caller  Caller
	ctx     context.Context
	cancel  func()
	done    chan struct{} // closed once Result is set
}

// Service runs the jobs, one at a time and in order. It is safe for concurrent use.
type Service struct {
	store Store
	setup func(Caller) (Setup, error)
	// patience is how long a call waits for its job. Clients give up after about a minute.
	patience time.Duration

	ctx     context.Context
	stop    func()
	bell    chan struct{}
	stopped chan struct{}
	editing sync.Mutex // serialises literal edits

	mu    sync.Mutex
	queue []*entry // the first is running
}

// Start takes up the jobs that an earlier run left, and serves until Close.
func Start(store Store, setup func(Caller) (Setup, error)) *Service {
	s := &Service{store: store, setup: setup, patience: 50 * time.Second, bell: make(chan struct{}, 1), stopped: make(chan struct{})}
	s.ctx, s.stop = context.WithCancel(context.Background())
	_ = store.PruneLeo(time.Now().Add(-keep)) // it is tried again after each job
	left, _ := store.UnfinishedLeoJobs()      // a job is also taken up when its result is asked for
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, j := range left {
		_, _ = s.revive(j, nil) // likewise
	}
	go s.work()
	return s
}

// Close stops the running job, which with those behind it runs after the next Start.
func (s *Service) Close() {
	s.stop()
	<-s.stopped
}

// revive settles a stored job that is not in the queue, or queues it. poller, if set, is who asks for it. mu is held.
func (s *Service) revive(j Job, poller *Caller) (*entry, error) {
	e := &entry{Job: j, request: j.Request, caller: Caller{j.Dir, j.Env}, done: make(chan struct{})}
	fail := func(text string) { s.finish(e, j.Request.failed(Setup{}, j.Conversation, errors.New(text)), nil) }
	switch {
	case j.Writing != nil:
		if now, err := write.Read(j.Writing.Target); err == nil && now.Exists() && sum(now.Data) == j.Writing.Sum {
			_ = s.store.AuditLeo(j.ID, "", written) // or it stays unconfirmed
			s.finish(e, j.Writing.Report, nil)
		} else {
			fail("Leap stopped as it was about to write " + j.Writing.Target + ", which does not have the new content now; look at the file before you send the request again")
		}
	case !j.Promised:
		fail("Leap stopped before this request was answered, and nothing was written; send it again")
	case j.Attempts >= maxAttempts:
		fail(fmt.Sprintf("Leap stopped %d times during this job, and nothing was written; send the request again", j.Attempts))
	case j.Redacted && j.Request.writes():
		fail("Leap restarted, and the prompt held a secret that was not stored, so nothing was written; send the request again")
	case len(j.Keys) == 0:
		s.push(e)
	case poller != nil && !slices.ContainsFunc(j.Keys, poller.lacks):
		// The whole environment is the poller's, so that its key goes to no other's endpoint.
		e.caller.Env = poller.Env
		s.push(e)
	default:
		return nil, fmt.Errorf("this job's key was only in %s, which is not stored, and Leap has restarted; ask for its result with that set, and it will run", strings.Join(j.Keys, " and "))
	}
	return e, nil
}

func (c Caller) lacks(name string) bool {
	return !slices.ContainsFunc(c.Env, func(kv string) bool { return strings.HasPrefix(kv, name+"=") && kv != name+"=" })
}

// push adds to the queue. mu is held.
func (s *Service) push(e *entry) {
	e.ctx, e.cancel = context.WithCancel(s.ctx)
	s.queue = append(s.queue, e)
	select {
	case s.bell <- struct{}{}:
	default:
	}
}

// finish gives a job its result, and its conversation a turn. mu is held.
func (s *Service) finish(e *entry, out result, record *Turn) {
	if record == nil {
		record = &Turn{}
	}
	record.Conversation, record.At, record.Skill, record.Preview = e.Conversation, time.Now(), e.Request.Skill, preview(Setup{}, e.Request.Prompt)
	e.Result, e.Env = out, nil
	_ = s.store.SaveLeo(&e.Job, record) // whoever waits has the result; for anyone else the job is revived
	s.queue = slices.DeleteFunc(s.queue, func(other *entry) bool { return other == e })
	close(e.done)
	if e.cancel != nil {
		e.cancel()
	}
}

// find returns a job by its id, or the latest of a conversation, if it passes a test. It returns nil if there is none.
func (s *Service) find(id string, poller Caller, wanted func(Job) bool) (*entry, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	j, err := s.store.LeoJob(id)
	if j == nil || !wanted(*j) {
		return nil, err
	}
	if i := slices.IndexFunc(s.queue, func(e *entry) bool { return e.ID == j.ID }); i >= 0 {
		return s.queue[i], nil
	} else if j.Result == nil {
		return s.revive(*j, &poller)
	}
	e := &entry{Job: *j, request: j.Request, done: make(chan struct{})}
	close(e.done)
	return e, nil
}

// submit queues a request. In the background it returns at once, and otherwise as await does.
func (s *Service) submit(ctx context.Context, c Caller, setup Setup, r Request, background bool) result {
	e, err := s.accept(c, setup, r, background)
	switch {
	case err != nil:
		return r.failed(setup, r.Resumes, err)
	case e == nil:
		return r.pending("busy", r.Resumes, fmt.Sprintf("%d jobs are waiting, and the queue takes no more; try again shortly", maxQueue))
	case !background:
		return s.await(ctx, e)
	}
	out := r.pending("working", "", "The job runs in the background. Poll ask_leo_result with its job_id.")
	out["job_id"] = e.ID
	return out
}

// accept returns nil if the queue is full.
func (s *Service) accept(c Caller, setup Setup, r Request, background bool) (*entry, error) {
	if err := r.check(setup); err != nil {
		return nil, err
	}
	kept, keys := setup.Keep()
	j := Job{ID: newID(), Conversation: r.Resumes, Request: r, Dir: kept.Dir, Env: kept.Env, Keys: keys, Promised: background}
	j.Request.Prompt = setup.Redactor.Redact(r.Prompt)
	j.Redacted = j.Request.Prompt != r.Prompt
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.Resumes == "" {
		j.Conversation = newUUID()
	} else if turns, err := s.store.LeoTurns(r.Resumes); err != nil {
		return nil, err
	} else if len(turns) == 0 && !slices.ContainsFunc(s.queue, func(e *entry) bool { return e.Conversation == r.Resumes }) {
		return nil, errors.New("no conversation has that conversation_uuid; see get_conversation_history, or leave it empty to start one")
	}
	// A caller who was told to come back may send the same request instead, perhaps with the conversation that it was given.
	for _, e := range s.queue {
		again := r
		if again.Resumes == e.Conversation {
			again.Resumes = e.request.Resumes
		}
		if !background && e.Promised && reflect.DeepEqual(e.request, again) {
			return e, nil
		}
	}
	if s.ctx.Err() != nil {
		return nil, errors.New("the app is stopping; send the request again")
	} else if len(s.queue) >= maxQueue {
		return nil, nil
	} else if err := s.store.SaveLeo(&j, nil); err != nil {
		return nil, err
	}
	e := &entry{Job: j, request: r, caller: c, done: make(chan struct{})}
	s.push(e)
	return e, nil
}

// await waits for a job. If the caller gives up, so does the job. If patience runs out, the job goes on.
func (s *Service) await(ctx context.Context, e *entry) result {
	select {
	case <-e.done:
	case <-s.stopped:
	case <-time.After(s.patience):
	case <-ctx.Done():
		if s.withdraw(e) {
			select { // it may be past the point of writing
			case <-e.done:
			case <-s.stopped:
			}
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	r := e.request
	if e.Result != nil {
		if e.Promised && r.Kind == step {
			e.Promised = false
			_ = s.store.SaveLeo(&e.Job, nil) // at worst the step is given twice
		}
		return e.Result
	}
	if !e.Promised && s.ctx.Err() != nil {
		return r.failed(Setup{}, e.Conversation, errors.New("the app is stopping, and nothing was written; send the request again"))
	}
	e.Promised = true
	_ = s.store.SaveLeo(&e.Job, nil) // or it does not outlive the app
	if r.Kind == step {
		return r.pending("", e.Conversation, "The step is not ready yet. Call again with this conversation_uuid.")
	}
	out := r.pending("still_working", e.Conversation, "The job goes on. Do not send it again: poll ask_leo_result with its job_id.")
	out["job_id"] = e.ID
	return out
}

// withdraw cancels a job, unless its result has been promised.
func (s *Service) withdraw(e *entry) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e.Promised || e.Result != nil {
		return false
	}
	if e.cancel(); s.queue[0] != e {
		s.finish(e, e.request.failed(Setup{}, e.Conversation, cancelled()), nil)
	}
	return true
}

func cancelled() error { return errors.New("the request was cancelled, and nothing was written") }
