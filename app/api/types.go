// Package api is the control API of a running Leap: its types, where its socket
// is, and a client. It imports no other part of Leap.
//
// The API is HTTP with JSON bodies over a unix socket that only its user can
// open. Streams are one JSON Event a line.
package api

import "time"

// Version is this build's. A client and an app of different versions do not talk.
const Version = "0.1.0"

// VersionHeader carries a client's Version. A request without it is not checked.
const VersionHeader = "Leap-Version"

// Code classifies an Error.
type Code string

// The codes.
const (
	Failed      Code = "error"
	Usage       Code = "usage" // the request itself is wrong
	NotFound    Code = "not_found"
	NeedsSecret Code = "needs_secret" // ask for Error.Secrets and send the request again
	NotRunning  Code = "not_running"  // the app is not; set by the client
)

// Error is the body of every failed request.
type Error struct {
	Code    Code     `json:"code"`
	Message string   `json:"error"`
	Secrets []string `json:"secrets,omitempty"`
	// Rows has every row of a batch that was refused for its bad ones.
	Rows []RowResult `json:"rows,omitempty"`
	// Unfinished says that a batch was refused until it is told to resume or to restart.
	Unfinished bool `json:"unfinished,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// Caller says where a request comes from. The app may have been started with no
// folder or environment worth having.
type Caller struct {
	Dir  string   `json:"dir,omitempty"`
	Env  []string `json:"env,omitempty"`
	Mock bool     `json:"mock,omitempty"` // use the practice desktop
}

// Status is what the app is doing.
type Status struct {
	Running   bool   `json:"running"`
	PID       int    `json:"pid"`
	Version   string `json:"version,omitempty"`
	Profile   string `json:"profile"`
	Teaching  bool   `json:"teaching"`
	Paused    bool   `json:"paused"`
	Recording bool   `json:"recording"`
	// Run is the skill that is running, if any.
	Run       string   `json:"run,omitempty"`
	Approvals int      `json:"approvals"`
	Warnings  []string `json:"warnings,omitempty"` // about the demonstration under way
	// Attention lists what keeps Leap from working now, each with what to do.
	Attention []string `json:"attention,omitempty"`
}

// TeachRequest starts a demonstration.
type TeachRequest struct {
	Name   string   `json:"name,omitempty"` // made from the goal if empty
	Goal   string   `json:"goal,omitempty"`
	Fields []string `json:"fields,omitempty"` // privacy rules, after the configured ones
	Watch  []string `json:"watch,omitempty"`  // more folders to watch
	// Replace starts afresh. Otherwise a demonstration of a skill's own task adds to that skill.
	Replace bool `json:"replace,omitempty"`
	// IdleSeconds replaces learn.idle_timeout, if it is not zero.
	IdleSeconds float64 `json:"idle_s,omitempty"`
}

// Teaching describes a demonstration that has begun.
type Teaching struct {
	Skill      string   `json:"skill"`
	Trajectory string   `json:"trajectory"`
	Warnings   []string `json:"warnings"`
}

// Skill describes a skill. Teaching returns one, with Trajectory and Warnings set.
type Skill struct {
	Name        string      `json:"name"`
	Skill       string      `json:"skill"` // the same as Name
	Description string      `json:"description"`
	Triggers    []string    `json:"triggers"`
	Path        string      `json:"path"`
	Enabled     bool        `json:"enabled"`
	Maturity    string      `json:"maturity"`
	Trust       string      `json:"trust"`
	Verified    int         `json:"verified_runs"`
	Start       string      `json:"start,omitempty"`
	Steps       []Step      `json:"steps"`
	Parameters  []Parameter `json:"parameters"`
	Trajectory  string      `json:"trajectory,omitempty"`
	Warnings    []string    `json:"warnings,omitempty"`
	// Loop says in words which steps are repeated, and for what.
	Loop string `json:"loop,omitempty"`
	// Returns names the texts that a run reads and returns.
	Returns []string `json:"returns,omitempty"`
	// Earlier is the version that teaching added to or replaced, if any.
	Earlier int `json:"earlier_version,omitempty"`
	// Prose is set for a skill that is only a SKILL.md.
	Prose bool `json:"prose,omitempty"`
	// Broken says why the skill's folder cannot be read.
	Broken string `json:"error,omitempty"`
}

// Step is one step of a Skill.
type Step struct {
	Text    string   `json:"text"`
	Place   string   `json:"place"`
	Commits bool     `json:"commits"`
	Risk    string   `json:"risk,omitempty"` // deletes, pays or sends
	Expect  []string `json:"expect,omitempty"`
	Doubt   string   `json:"doubt,omitempty"`
	// Optional says that the step is left out where its element is not there.
	Optional bool `json:"optional,omitempty"`
	// Weaker says that its element is found by a picture alone.
	Weaker bool `json:"weaker,omitempty"`
	// Picture is a file that shows the step as it was taught, if pictures were on.
	Picture string `json:"picture,omitempty"`
}

// Parameter is one parameter of a Skill.
type Parameter struct {
	Name    string   `json:"name"`
	Type    string   `json:"type"`
	Example *string  `json:"example,omitempty"`
	Secret  bool     `json:"secret"`
	Pinned  bool     `json:"pinned,omitempty"`
	Options []string `json:"options,omitempty"`
	// Optional says that a run may leave it out, and with it the steps that use it.
	Optional bool `json:"optional,omitempty"`
	// Derived says in words how a run that leaves the parameter out works it out from other values.
	Derived string `json:"derived,omitempty"`
	// Vault is where a run looks for a secret that it is not given.
	Vault string `json:"vault,omitempty"`
}

// Transfer names a file or folder to import from or export to.
type Transfer struct {
	Path string `json:"path"`           // relative to the caller's folder
	Name string `json:"name,omitempty"` // to import under
}

// Relearn asks for a skill to be learned again from a recorded demonstration.
type Relearn struct {
	Trajectory string `json:"trajectory,omitempty"` // an id or a skill's name; the latest if empty
	Name       string `json:"name,omitempty"`
}

// Session is a recorded demonstration.
type Session struct {
	ID      string    `json:"id"`
	Skill   string    `json:"skill"`
	Goal    string    `json:"goal"`
	Started time.Time `json:"started"`
	State   string    `json:"state"` // recording, learned, empty or interrupted
	Actions int       `json:"actions"`
}

// RunRequest runs a skill, named or picked by a phrase.
type RunRequest struct {
	Skill   string            `json:"skill,omitempty"`
	Phrase  string            `json:"phrase,omitempty"`
	Params  map[string]string `json:"params,omitempty"`
	Yes     bool              `json:"yes,omitempty"`
	NoInput bool              `json:"no_input,omitempty"`
	Step    bool              `json:"step,omitempty"`
	// Try stops before the first step that commits. It earns no trust.
	Try bool `json:"try,omitempty"`
	// DryRun points at each step's element and does nothing.
	DryRun bool `json:"dry_run,omitempty"`
	// Background acts through cua-driver, which leaves the pointer to the person where it can.
	Background bool `json:"background,omitempty"`
	// ShowMe offers the person, at a halt, to do the step by hand.
	ShowMe bool `json:"show_me,omitempty"`
	// Ask has the run approved first, whatever the skill's trust and even with Yes.
	Ask bool `json:"ask,omitempty"`
	// By says who wants the run, as an approval shows it.
	By string `json:"by,omitempty"`
	// Each makes it a batch: a run for each row of a table.
	Each *Each `json:"each,omitempty"`
}

// RunResult is what became of a run.
type RunResult struct {
	OK         bool    `json:"ok"`
	Status     string  `json:"status"` // verified, unverified, halted, denied or cancelled
	Skill      string  `json:"skill"`
	Run        string  `json:"run"`
	StepsDone  int     `json:"steps_done"`
	StepsTotal int     `json:"steps_total"`
	ModelCalls int     `json:"model_calls"`
	Repairs    int     `json:"repairs"`
	Output     string  `json:"output"`
	Error      string  `json:"error"`
	Note       string  `json:"note,omitempty"`  // why a run is unverified, and what else to know of it
	Tried      bool    `json:"tried,omitempty"` // a Try went well, as far as it may go
	Trust      string  `json:"trust"`           // after the run
	Duration   float64 `json:"duration_s"`
	// Values holds the text that the skill read and returns, by name.
	Values map[string]string `json:"values,omitempty"`
	// Pointed says, step by step, what a dry run found.
	Pointed []string `json:"pointed,omitempty"`
	// Picture is a file that shows the screen at a halt, if pictures are on.
	Picture string `json:"picture,omitempty"`
	// StepSeconds is how long each finished step took, with its check.
	StepSeconds []float64 `json:"step_s"`
	// Rows has every row of a batch, and Results is the path of its result sheet.
	// A batch's Output counts its rows by status.
	Rows    []RowResult `json:"rows,omitempty"`
	Results string      `json:"results,omitempty"`
	// Source is the path of a batch's table, if that is a file.
	Source string `json:"source,omitempty"`
}

// Approval is a question that waits for a person.
type Approval struct {
	ID      string    `json:"id"`
	Kind    string    `json:"kind"` // step, plan, risk, resume, notice, value, halt or show
	Run     string    `json:"run"`
	Skill   string    `json:"skill"`
	By      string    `json:"by,omitempty"` // who asks
	Title   string    `json:"title"`
	Why     string    `json:"why"`
	Details []string  `json:"details"`
	Answers []string  `json:"answers"` // some of allow, rest, always and deny
	Expires time.Time `json:"expires"`
}

// Reason returns Why as the start of a sentence.
func (a Approval) Reason() string {
	switch a.Kind {
	case "halt":
		return "It " + a.Why
	case "show":
		return a.Why
	}
	return "Asking because " + a.Why
}

// Answer decides an Approval.
type Answer struct {
	Answer string `json:"answer"`
	By     string `json:"by,omitempty"` // for the audit trail
}

// AuditRecord is one line of the audit trail.
type AuditRecord struct {
	At     time.Time `json:"at"`
	Kind   string    `json:"kind"` // approval, step, run or skill
	Skill  string    `json:"skill"`
	Run    string    `json:"run,omitempty"`
	Text   string    `json:"text"`
	Result string    `json:"result,omitempty"`
	By     string    `json:"by,omitempty"`
}

// Setting is one key of the configuration.
type Setting struct {
	Key         string `json:"key"`
	Value       any    `json:"value"`
	Source      string `json:"source"` // default, user, profile or environment
	Type        string `json:"type"`
	Default     any    `json:"default"`
	Description string `json:"description"`
}

// SettingChange sets or unsets a key.
type SettingChange struct {
	Key   string `json:"key"`
	Value string `json:"value,omitempty"`
	Scope string `json:"scope,omitempty"` // profile (the default) or user
}

// Secret is an entry of the vault.
type Secret struct {
	Ref   string `json:"ref"`
	Value string `json:"value,omitempty"`
}

// Check is one line of a health report.
type Check struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
}

// Report is the app's health.
type Report struct {
	OK      bool    `json:"ok"`
	Backend string  `json:"backend"`
	Checks  []Check `json:"checks"`
}

// Add adds checks. The report is OK only while all are.
func (r *Report) Add(checks ...Check) {
	for _, c := range checks {
		r.Checks, r.OK = append(r.Checks, c), r.OK && c.OK
	}
}

// MockInput is something for the practice desktop's person to do.
type MockInput struct {
	Click string   `json:"click,omitempty"`
	Type  string   `json:"type,omitempty"`
	Keys  []string `json:"keys,omitempty"`
}

// MockScreen is the practice desktop, drawn as text.
type MockScreen struct {
	Screen string `json:"screen"`
}

// EventKind says what an Event reports.
type EventKind string

// Each kind names the fields of Event that it sets.
const (
	Listening     EventKind = "listening"      // the first of every stream
	Overrun       EventKind = "overrun"        // the listener fell behind and missed events; fetch the state again
	TeachStarted  EventKind = "teach.started"  // Skill
	TeachStep     EventKind = "teach.step"     // Step, Steps, Text: what is understood so far; a step may be revised, and those after Steps are void
	TeachWarning  EventKind = "teach.warning"  // Text
	TeachStopped  EventKind = "teach.stopped"  // Learned, or Error; By is ByTimeout if it stopped by itself
	RunQueued     EventKind = "run.queued"     // Run, Skill
	RunStarted    EventKind = "run.started"    // Run, Skill, By
	RunStep       EventKind = "run.step"       // Run, Step, Steps, Text; or Run and Batch, as a row begins
	RunFinished   EventKind = "run.finished"   // Run, and Result or Error
	Asked         EventKind = "approval.asked" // Run, Approval
	Answered      EventKind = "approval.ended" // Run, Approval, Text (the answer)
	SkillsChanged EventKind = "skills.changed" // Skill

	RunTarget       EventKind = "run.target"       // Run, Step, Bounds: the element that the step is about
	StatusChanged   EventKind = "status.changed"   // pause, Record or what needs attention; fetch the status
	SettingsChanged EventKind = "settings.changed" //
	HintShown       EventKind = "hint.shown"       // Hint
	HintEnded       EventKind = "hint.ended"       // Hint, Text (the outcome)
	HintFailed      EventKind = "hint.failed"      // Hint, Text: it was accepted, and could not be carried out
	RoutinesChanged EventKind = "routines.changed" // fetch them again
)

// ByTimeout is the By of a demonstration that was left idle.
const ByTimeout = "time-out"

// Event is something that happened in the app.
type Event struct {
	Kind     EventKind  `json:"kind"`
	Run      string     `json:"run,omitempty"`
	Skill    string     `json:"skill,omitempty"`
	Step     int        `json:"step,omitempty"`
	Steps    int        `json:"steps,omitempty"`
	Text     string     `json:"text,omitempty"`
	Approval *Approval  `json:"approval,omitempty"`
	Result   *RunResult `json:"result,omitempty"`
	Learned  *Skill     `json:"learned,omitempty"`
	Error    *Error     `json:"error,omitempty"`
	By       string     `json:"by,omitempty"`
	Bounds   *Rect      `json:"bounds,omitempty"`
	Hint     *Hint      `json:"hint,omitempty"`
	Batch    *Progress  `json:"batch,omitempty"`
}

// Request is the body of every POST: who calls, and the route's own input.
type Request[T any] struct {
	Caller Caller `json:"caller"`
	Input  T      `json:"input"`
}
