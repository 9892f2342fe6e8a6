package leo

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/leap-app/leap/agent/code/write"
	"github.com/leap-app/leap/agent/llm"
	"github.com/leap-app/leap/agent/safety/secret"
)

// memory is a Store. Once frozen it takes nothing more, as if the process had died.
type memory struct {
	mu     sync.Mutex
	jobs   []string
	turns  []Turn
	audit  map[string]string
	frozen bool
	// freeze, if set, says whether to freeze before an audit record is taken.
	freeze func(result string) bool
}

func (m *memory) all() (jobs []Job) {
	jobs = make([]Job, len(m.jobs))
	for i, data := range m.jobs {
		_ = json.Unmarshal([]byte(data), &jobs[i])
	}
	return jobs
}

func (m *memory) SaveLeo(j *Job, t *Turn) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.frozen {
		return errors.New("frozen")
	}
	if t != nil {
		m.turns = append(m.turns, *t)
	}
	if j == nil {
		return nil
	}
	if i := slices.IndexFunc(m.jobs, func(old string) bool { return strings.HasPrefix(old, `{"id":"`+j.ID) }); i >= 0 {
		m.jobs[i] = spell(j)
	} else {
		m.jobs = append(m.jobs, spell(j))
	}
	return nil
}

func (m *memory) LeoJob(id string) (*Job, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, j := range slices.Backward(m.all()) {
		if j.ID == id || j.Conversation == id {
			return &j, nil
		}
	}
	return nil, nil
}

func (m *memory) UnfinishedLeoJobs() ([]Job, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.DeleteFunc(m.all(), func(j Job) bool { return j.Result != nil }), nil
}

func (m *memory) LeoTurns(id string) ([]Turn, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(m.turns), func(t Turn) bool { return t.Conversation != id }), nil
}

func (m *memory) LeoHistory(int) ([]Turn, error) { return nil, nil }
func (m *memory) PruneLeo(time.Time) error       { return nil }

func (m *memory) AuditLeo(id, _, result string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.frozen = m.frozen || m.freeze != nil && m.freeze(result); m.frozen {
		return errors.New("frozen")
	}
	m.audit[id] = result
	return nil
}

// A desk is a service, a project and a model whose replies the test gives.
type desk struct {
	*testing.T
	dir     string
	store   *memory
	service *Service

	mu    sync.Mutex
	setup Setup
	reply func(ctx context.Context, asked string) (text string, truncated bool)
	seen  []llm.Request
}

func newDesk(t *testing.T) *desk {
	top, err := filepath.EvalSymlinks(t.TempDir())
	d := &desk{T: t, dir: top + "/p/", store: &memory{audit: map[string]string{}}}
	t.Setenv("HOME", top+"/home")
	d.must(err, os.Mkdir(d.dir, 0o700))
	d.put("go.mod", "module conventions\n")
	d.setup = Setup{Dir: d.dir, Bounds: write.Bounds{Homes: []string{top + "/home"}, Temps: []string{top + "/tmp"}}, Redactor: secret.New(nil),
		Protected: func(path string) bool { return filepath.Base(path) == ".env" },
		Answerer:  func() (Answerer, error) { return Answerer{Model: d, Window: 128_000}, nil },
		Keep:      func() (Caller, []string) { return Caller{}, nil }}
	d.start()
	t.Cleanup(func() { d.service.Close() })
	return d
}

func (d *desk) start() {
	d.service = Start(d.store, func(Caller) (Setup, error) {
		d.mu.Lock()
		defer d.mu.Unlock()
		return d.setup, nil
	})
}

func (d *desk) locked(change func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	change()
}

func (d *desk) Complete(ctx context.Context, req llm.Request, _ func(llm.Delta)) (llm.Reply, error) {
	d.mu.Lock()
	reply := d.reply
	d.seen = append(d.seen, req)
	d.mu.Unlock()
	text, truncated := reply(ctx, req.Messages[len(req.Messages)-1].Text)
	return llm.Reply{Message: llm.Message{Text: text}, Truncated: truncated}, ctx.Err()
}

// answers has the model reply by a function of what it was last told.
func (d *desk) answers(reply func(ctx context.Context, asked string) string) {
	d.locked(func() {
		d.seen, d.reply = nil, func(ctx context.Context, asked string) (string, bool) { return reply(ctx, asked), false }
	})
}

// says has the model give some replies, and then the last for ever.
func (d *desk) says(replies ...string) {
	n := -1
	d.answers(func(context.Context, string) string {
		n++
		return replies[min(n, len(replies)-1)]
	})
}

func (d *desk) requests() (n int) {
	d.locked(func() { n = len(d.seen) })
	return n
}

func (d *desk) must(errs ...error) {
	d.Helper()
	if err := errors.Join(errs...); err != nil {
		d.Fatal(err)
	}
}

func (d *desk) put(name, content string) string {
	d.must(os.WriteFile(d.dir+name, []byte(content), 0o600))
	return d.dir + name
}

// holds checks a file, and that it has just so many backups and has left nothing else beside it.
func (d *desk) holds(name, want string, backups int) {
	d.Helper()
	got, _ := os.ReadFile(d.dir + name)
	kept, _ := filepath.Glob(d.dir + name + ".bak*")
	staged, _ := filepath.Glob(d.dir + ".leap-*")
	if string(got) != want || len(kept) != backups || len(staged) > 0 {
		d.Errorf("%s holds %.300q with %v %v; want %.300q with %d backups", name, got, kept, staged, want, backups)
	}
}

func (d *desk) raw(ctx context.Context, name, arguments string) (out result) {
	all := d.service.Tools()
	text := all[slices.IndexFunc(all, func(t Tool) bool { return t.Name == name })].Call(ctx, Caller{}, json.RawMessage(arguments))
	if err := json.Unmarshal([]byte(text), &out); err != nil {
		d.Error(err)
	}
	return out
}

func (d *desk) call(name string, arguments any) result {
	return d.raw(d.Context(), name, spell(arguments))
}

func (d *desk) ask(skill string, paths ...string) result {
	return d.call("ask_leo_skill", skillArgs{Skill: skill, Prompt: "fix it", Paths: paths})
}

// collect polls a job to its end. Any other result is returned as it is.
func (d *desk) collect(r result) result {
	d.Helper()
	for end := time.Now().Add(30 * time.Second); r["status"] == "working" || r["status"] == "still_working"; time.Sleep(time.Millisecond) {
		if r = d.call("ask_leo_result", resultArgs{r["job_id"].(string)}); time.Now().After(end) {
			d.Fatalf("the job does not end: %v", r)
		}
	}
	return r
}

// has checks that a result's JSON has some texts.
func (d *desk) has(r result, parts ...string) result {
	d.Helper()
	for _, part := range parts {
		if !strings.Contains(spell(r), part) {
			d.Errorf("%.600s lacks %s", spell(r), part)
		}
	}
	return r
}

func patchOf(path, action, content string) string {
	return "<<<LEO_PATCH>>>\nFILE: " + path + "\nACTION: " + action + "\nRISK: LOW\nSUMMARY: Changed it.\n<<<CONTENT>>>\n" + strings.TrimSuffix(content, "\n") + "\n<<<END_LEO_PATCH>>>"
}

func editOf(path, old, replacement string) string {
	return "<<<LEO_EDIT>>>\nFILE: " + path + "\n<<<OLD_STR>>>\n" + old + "\n<<<NEW_STR>>>\n" + replacement + "\n<<<END_LEO_EDIT>>>"
}

// data returns the first text that a message has between data tags.
func data(message string) string {
	_, rest, _ := strings.Cut(message, " untrusted>\n")
	text, _, _ := strings.Cut(rest, "\n</data-")
	return text
}
