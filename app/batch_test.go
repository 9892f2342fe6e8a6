package app

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/mock"
)

// office is an app with the skill "enter", and a desktop whose form keeps what is saved.
type office struct {
	testing.TB
	app   *App
	home  string
	dir   string
	desk  *mock.Desktop
	form  *mock.Window
	saved []string
	wait  string // for an element or an effect
	// onSave runs once a name is saved, and onName as one is typed.
	onSave, onName func(name string)
}

func newOffice(t testing.TB, more ...skill.Param) *office {
	o := &office{TB: t, home: t.TempDir(), dir: t.TempDir(), wait: "300ms", onSave: func(string) {}, onName: func(string) {}}
	name, team := mock.NewWidget(host.TextField, "Name"), mock.NewWidget(host.Choice, "Team")
	save, said := mock.NewWidget(host.PushButton, "Save"), mock.NewWidget(host.Text, "Ready")
	team.Options, team.Value = []string{"Red", "Blue"}, "Red"
	o.form = &mock.Window{Window: host.Window{App: host.App{ID: "office", Name: "Office"}, Title: "Staff"}, Widgets: []*mock.Widget{said, name, team, save}}
	name.OnInput = func() { o.onName(name.Value) }
	save.OnPress = func() {
		if said.Ref, said.Name = "", "Saved "+name.Value; name.Value == "Rejected" {
			said.Name = "Error: no such person"
			return
		}
		o.saved = append(o.saved, name.Value)
		o.onSave(name.Value)
	}
	in := skill.Place{App: "office"}
	s := &skill.Skill{Format: skill.Format, Name: "enter",
		Parameters: []skill.Param{{Name: "full_name", Type: skill.Text, Example: new("Taught")}, {Name: "team", Type: skill.Choice, Example: new("Red"), Pinned: true}},
		Steps: []skill.Step{
			{Do: skill.Fill, In: in, Target: &skill.Target{Role: host.TextField, Label: "Name"}, Value: "{{full_name}}"},
			{Do: skill.Choose, In: in, Target: &skill.Target{Role: host.Choice, Label: "Team"}, Value: "{{team}}"}}}
	for _, p := range more {
		role := map[bool]host.Role{true: host.Password, false: host.TextField}[p.Secret()]
		o.form.Widgets, s.Parameters = append(o.form.Widgets, mock.NewWidget(role, p.Name)), append(s.Parameters, p)
		s.Steps = append(s.Steps, skill.Step{Do: skill.Fill, In: in, Target: &skill.Target{Role: role, Label: skill.Literal(p.Name)}, Value: skill.Hole(p.Name)})
	}
	s.Steps = append(s.Steps, skill.Step{Do: skill.Press, In: in, Target: &skill.Target{Role: host.PushButton, Label: "Save"}, Commits: true,
		Expect: []skill.Expect{{Sign: skill.Shows, Text: "Saved {{full_name}}"}}})
	o.desk = mock.New(o.form)
	o.open()
	o.must(o.app.library.Put(s))
	return o
}

func (o *office) open() {
	a, err := Open(Options{Profile: api.Profile{Home: o.home, Name: "default"}, OpenHost: func() (host.Host, error) { return o.desk, nil }})
	o.must(err)
	o.app = a
	o.Cleanup(func() { a.Close() })
}

func (o *office) must(err error) {
	o.Helper()
	if err != nil {
		o.Fatal(err)
	}
}

func (o *office) write(name, text string) {
	o.must(os.WriteFile(filepath.Join(o.dir, name), []byte(text), 0o600))
}

func (o *office) names(names ...string) {
	o.write("staff.csv", "Full Name\n"+strings.Join(names, "\n"))
}

func (o *office) caller() api.Caller {
	return api.Caller{Dir: o.dir, Env: []string{"LEAP_REPLAY_FIND_TIMEOUT=" + o.wait, "LEAP_REPLAY_EFFECT_TIMEOUT=" + o.wait}}
}

// try runs a batch of staff.csv, unless it names another source, and approves it.
func (o *office) try(ctx context.Context, each api.Each) (r *api.RunResult, asked []api.Approval, err error) {
	if each.Source == "" {
		each.Source = "staff.csv"
	}
	events, err := o.app.Run(ctx, o.caller(), api.RunRequest{Skill: "enter", Each: &each})
	if err != nil {
		return nil, nil, err
	}
	for e := range events {
		if e.Kind == api.Asked {
			asked = append(asked, *e.Approval)
			o.must(o.app.Answer(e.Approval.ID, api.Answer{Answer: "allow"}))
		} else if r = e.Result; e.Error != nil {
			err = e.Error
		}
	}
	return r, asked, err
}

// run runs a batch, whose rows must end with these statuses.
func (o *office) run(each api.Each, statuses string) *api.RunResult {
	o.Helper()
	r, _, err := o.try(o.Context(), each)
	o.must(err)
	o.wantStatuses(r, statuses)
	return r
}

func (o *office) wantStatuses(r *api.RunResult, want string) {
	o.Helper()
	var got []string
	for _, row := range r.Rows {
		got = append(got, row.Status)
	}
	if strings.Join(got, " ") != want || r.OK != (strings.Trim(strings.ReplaceAll(want, "verified", ""), " ") == "") {
		o.Fatalf("want %s, got %+v", want, r)
	}
}

func (o *office) refused(each api.Each, words ...string) {
	o.Helper()
	before := len(o.saved)
	r, _, err := o.try(o.Context(), each)
	for _, w := range words {
		if err == nil || !strings.Contains(err.Error(), w) || len(o.saved) != before {
			o.Fatalf("got %+v, %v; want a refusal with %q", r, err, w)
		}
	}
}

func (o *office) wantSaved(want ...string) {
	o.Helper()
	if !slices.Equal(o.saved, want) {
		o.Fatalf("the app saved %q, want %q", o.saved, want)
	}
}

// crashAt runs a batch, and then goes on with the profile and the result sheet as they were when a hook met a name.
func (o *office) crashAt(hook *func(string), name string) {
	ctx, cancel := context.WithCancel(o.Context())
	defer cancel()
	home := o.TempDir()
	var results []byte
	*hook = func(now string) {
		if now != name || ctx.Err() != nil {
			return
		}
		o.must(os.CopyFS(home, os.DirFS(o.home)))
		results, _ = os.ReadFile(filepath.Join(o.dir, "staff.results.csv"))
		cancel()
	}
	_, _, err := o.try(ctx, api.Each{})
	o.must(err)
	o.write("staff.results.csv", string(results))
	*hook, o.home = func(string) {}, home
	o.open()
}

// stopAt is crashAt for when a name is being typed.
func (o *office) stopAt(name string) { o.crashAt(&o.onName, name) }

func (o *office) results() (rows [][]string) {
	data, err := os.ReadFile(filepath.Join(o.dir, "staff.results.csv"))
	o.must(err)
	rows, err = csv.NewReader(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff")))).ReadAll()
	o.must(err)
	return rows
}

func (o *office) neverStored(texts ...string) {
	o.Helper()
	o.must(filepath.WalkDir(o.home, func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path) // a folder has none
		for _, text := range texts {
			if bytes.Contains(data, []byte(text)) {
				o.Errorf("%s holds %q", path, text)
			}
		}
		return err
	}))
}

func TestABatchIsOneRunWithOneApproval(t *testing.T) {
	t.Parallel()
	o := newOffice(t, skill.Param{Name: "pin", Type: skill.SecretKey})
	o.write("staff.csv", "FULLNAME;Notes;PIN\nAnnabel Lee;x;hunter22\n=Bolivar;;hunter23\n")
	r, asked, err := o.try(t.Context(), api.Each{})
	o.must(err)
	o.wantStatuses(r, "verified verified")
	o.wantSaved("Annabel Lee", "=Bolivar")
	preview := fmt.Sprint(asked)
	for _, want := range []string{"for 2 rows of staff.csv", `Row 2: full_name "=Bolivar", pin •••`, `In every row: team "Red"`, `ignored: "Notes"`, "Press Save (commits)"} {
		if len(asked) != 1 || !strings.Contains(preview, want) {
			t.Errorf("the approvals lack %q: %s", want, preview)
		}
	}
	if got := o.results(); !slices.Equal(got[2], []string{"2", "verified", "", "Saved =Bolivar", r.Rows[1].Run, "'=Bolivar"}) || strings.Contains(fmt.Sprint(got, preview, r), "hunter") {
		t.Errorf("the results are %q", got)
	}
	runs, _ := o.app.Runs("", 10)
	if k, _ := o.app.Skill("enter"); len(runs) != 1 || runs[0].Reason != "2 rows: 2 verified" || k.Verified != 1 {
		t.Errorf("the runs are %+v, and %d are verified", runs, k.Verified)
	}
	o.neverStored("Annabel", "Bolivar", "hunter2")
}

func TestBadTablesDoNothing(t *testing.T) {
	t.Parallel()
	o := newOffice(t, skill.Param{Name: "born", Type: skill.Date, Example: new("2001-02-03")})
	for text, want := range map[string]string{
		"full name,born\nAnn,2031-04-09\nBo,soon\n\nCy,\n":     "2 of 3 rows cannot be run, so nothing was done:\n  row 2 (line 3): born: \"soon\" is not a date",
		"full name,birthday\nAnn,2031-04-09\n":                 `no column for born (columns that name no parameter are ignored: "birthday")`,
		"full name,born,Full-Name\nAnn,2031-04-09,Bo\n":        "columns 1 and 3 both name",
		"full name,born\nAnn,03/04/2031\n":                     "is ambiguous",
		"full name,born,team\nAnn,2031-04-09,\n":               "team: the cell is empty",
		"full name,born,x\nAnn,2031-04-09,\n,,Total\n":         "row 2 (line 3): it has no value",
		"full name,born\nAnn,2031-04-09\nfull name,born\n":     "it repeats the header",
		"Ann,2031-04-09\n":                                     "no header names a parameter",
		"full name,born\n":                                     "no rows under it",
		"full name,born\nAnn,2031-04-09\nLee, Bo,2031-04-09\n": "row 2 (line 3): it has 3 cells",
	} {
		o.write("staff.csv", text)
		o.refused(api.Each{}, want)
	}
	o.write("staff.csv", "full name,born\nAnn,03/04/2031 00:00\n")
	o.write("other.csv", "precious")
	for results, want := range map[string]string{"staff.csv": "would replace the table", "other.csv": "is no result sheet", "no/such.csv": "cannot be written", "out.txt": "ends in .csv"} {
		o.refused(api.Each{Dates: "dmy", Results: results}, want)
	}
	if o.run(api.Each{Dates: "dmy"}, "verified"); o.form.Find("born").Value != "2031-04-03" {
		t.Errorf("the date is %q", o.form.Find("born").Value)
	}
}

func TestHalts(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.write("staff.csv", "full name,team\nAnn,Red\nBo,Green\nCy,Blue\nRejected,Red\nEd,Red\n")
	o.run(api.Each{}, "verified halted pending pending pending")
	o.refused(api.Each{}, "unfinished batch", "--resume")
	o.run(api.Each{Resume: true, KeepGoing: true}, "verified halted verified halted pending")
	r := o.run(api.Each{Resume: true, KeepGoing: true}, "verified halted verified uncertain verified")
	if !strings.Contains(r.Rows[3].Error, "no such person") || o.results()[1][3] != "Saved Ann" {
		t.Errorf("what earlier runs said is lost: %+v", r.Rows)
	}
	o.write("staff.csv", "full name,team\nAnn,Red\nBo,Blue\nCy,Blue\nDi,Red\nEd,Red\n")
	o.run(api.Each{Resume: true}, "verified verified verified verified verified")
	o.run(api.Each{Resume: true}, "verified verified verified verified verified")
	o.wantSaved("Ann", "Cy", "Ed", "Bo", "Di")
	o.neverStored("Rejected", "Green")
}

func TestResume(t *testing.T) {
	resume := api.Each{Resume: true}
	for name, test := range map[string]func(o *office){
		"in a commit": func(o *office) {
			o.crashAt(&o.onSave, "Bo")
			o.run(resume, "verified uncertain verified")
			o.wantSaved("Ann", "Bo", "Cy")
			o.run(api.Each{Resume: true, Redo: []int{2}}, "verified verified verified")
			o.wantSaved("Ann", "Bo", "Cy", "Bo")
		},
		"sorted, added to and moved": func(o *office) {
			o.stopAt("Bo")
			o.write("moved.jsonl", `{"full_name":"Di"} {"full_name":"Cy"} {"full_name":"Bo"} {"full_name":"Ann"}`)
			o.run(api.Each{Source: "moved.jsonl", Resume: true}, "verified verified verified verified")
			o.wantSaved("Ann", "Di", "Cy", "Bo")
		},
		"a finished row edited": func(o *office) {
			o.stopAt("Bo")
			o.names("Anne", "Bo", "Cy")
			o.refused(resume, "what was run as row 1 is gone")
			o.names("Bo", "Cy")
			o.run(resume, "verified verified")
			o.names("Ann", "Bo", "Cy")
			o.run(resume, "verified verified verified")
			o.wantSaved("Ann", "Bo", "Cy")
		},
		"every row edited": func(o *office) {
			o.stopAt("Bo")
			o.names("ANN", "BO", "CY")
			o.refused(resume, "might be entered twice")
		},
		"identical rows": func(o *office) {
			o.names("Ann", "Bo", "Ann")
			o.stopAt("Bo")
			o.run(resume, "verified verified verified")
			o.wantSaved("Ann", "Bo", "Ann")
		},
		"one of two identical rows removed": func(o *office) {
			o.names("Ann", "Bo", "Ann")
			o.stopAt("Bo")
			o.names("Bo", "Ann")
			o.run(resume, "verified uncertain")
		},
		"started again": func(o *office) {
			o.stopAt("Bo")
			o.run(api.Each{Restart: true}, "verified verified verified")
			o.wantSaved("Ann", "Ann", "Bo", "Cy")
		},
		"nothing to resume, and then another table": func(o *office) {
			o.run(resume, "verified verified verified")
			o.names("Di")
			o.run(resume, "verified")
			o.wantSaved("Ann", "Bo", "Cy", "Di")
		},
		"cancelled in a commit": func(o *office) {
			ctx, cancel := context.WithCancel(o.Context())
			defer cancel()
			o.onSave = func(string) { cancel() }
			r, _, err := o.try(ctx, api.Each{})
			o.must(err)
			o.wantStatuses(r, "uncertain pending pending")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := newOffice(t)
			o.names("Ann", "Bo", "Cy")
			test(o)
		})
	}
}

// BenchmarkBatchCheck times all that comes before the approval, for 10,000 rows of 6 columns and a value that is worked out.
func BenchmarkBatchCheck(b *testing.B) {
	o := newOffice(b, skill.Param{Name: "email", Type: skill.Email}, skill.Param{Name: "born", Type: skill.Date}, skill.Param{Name: "pay", Type: skill.Number},
		skill.Param{Name: "surname", Type: skill.Text, From: []string{"full_name"}, Rule: "$1.word(-1).upper()", Rivals: []string{"$1.word(2)"}})
	text, book := []byte("Full name;Team;Email;Born;Pay;Notes\n"), excelize.NewFile()
	o.must(book.SetSheetRow("Sheet1", "A1", &[]string{"Full name", "Team", "Email", "Born", "Pay", "Notes"}))
	for i := range 10_000 {
		name, email, born := fmt.Sprint("Person ", i), fmt.Sprintf("p%d@example.org", i), time.Date(1980, 1, i, 0, 0, 0, 0, time.UTC)
		text = fmt.Appendf(text, "%s;Blue;%s;%s;%d,5;note %[4]d\n", name, email, born.Format("02.01.2006"), i)
		o.must(book.SetSheetRow("Sheet1", fmt.Sprint("A", i+2), &[]any{name, "Blue", email, born, float64(i) + 0.5, fmt.Sprint("note ", i)}))
	}
	for column, code := range map[string]string{"D": "dd/mm/yyyy", "E": "#,##0.00"} {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
		o.must(err)
		o.must(book.SetCellStyle("Sheet1", column+"2", column+"10001", style))
	}
	o.write("staff.csv", string(text))
	o.must(book.SaveAs(filepath.Join(o.dir, "staff.xlsx")))
	for _, file := range []string{"staff.csv", "staff.xlsx"} {
		b.Run(file, func(b *testing.B) {
			began := cpuTime()
			for b.Loop() {
				events, err := o.app.Run(b.Context(), o.caller(), api.RunRequest{Skill: "enter", NoInput: true, Each: &api.Each{Source: file}})
				o.must(err)
				for e := range events {
					if e.Kind == api.RunFinished && (e.Result.Status != "denied" || len(e.Result.Rows) != 10_000) {
						b.Fatal(e.Result.Error)
					}
				}
			}
			b.ReportMetric(float64((cpuTime()-began).Milliseconds())/float64(b.N), "cpu-ms/op")
		})
	}
}

func cpuTime() time.Duration {
	var use syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &use)
	return time.Duration(use.Utime.Nano() + use.Stime.Nano())
}

// BenchmarkBatchRows compares the first and the last tenth of a long batch.
func BenchmarkBatchRows(b *testing.B) {
	const rows, tenth = 2000, 200
	type mark struct {
		at   time.Time
		cpu  time.Duration
		heap uint64
	}
	for b.Loop() {
		o, marks := newOffice(b), []mark{}
		var names []string
		for i := range rows + 1 {
			names = append(names, fmt.Sprint("Person ", i))
		}
		o.names(names...)
		o.onSave = func(string) {
			if len(o.saved)%tenth == 1 {
				var memory runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&memory)
				marks = append(marks, mark{time.Now(), cpuTime(), memory.HeapAlloc})
			}
		}
		o.run(api.Each{}, strings.TrimSpace(strings.Repeat("verified ", rows+1)))
		for name, m := range map[string][]mark{"first": marks[:2], "last": marks[len(marks)-2:]} {
			b.ReportMetric(m[1].at.Sub(m[0].at).Seconds()*1000/tenth, name+"-ms/row")
			b.ReportMetric((m[1].cpu-m[0].cpu).Seconds()*1000/tenth, name+"-cpu-ms/row")
			b.ReportMetric(float64(m[1].heap)/1024, name+"-heap-KiB")
		}
	}
}
