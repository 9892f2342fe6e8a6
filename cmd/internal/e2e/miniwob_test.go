//go:build linux

package e2e

import (
	"archive/zip"
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/cmd/internal/rig"
	"github.com/leap-app/leap/host"
)

// judgeScript starts one seeded episode, and tells the judge its instruction and
// its reward. The page's own score display is hidden, so that Leap cannot see it.
const judgeScript = `<style>#reward-display, #click-canvas {display: none !important}</style><script>
addEventListener('load', () => setTimeout(() => {
  const tell = report => fetch('/report', {method: 'POST', body: JSON.stringify(report)});
  const end = core.endEpisode;
  core.endEpisode = (reward, ...rest) => { tell({ended: true, reward}); end(reward, ...rest); };
  core.EPISODE_MAX_TIME = 600000;
  Math.seedrandom(new URLSearchParams(location.search).get('seed'));
  core.startEpisodeReal();
  tell({instruction: core.getUtterance()});
}))</script>`

type report struct {
	Instruction string
	Ended       bool
	Reward      float64
}

type wobTask struct {
	name        string
	instruction string // its groups are the task's values
	secret      int    // which of them is the password; -1 if none
	demonstrate func(u *user, values []string)
}

// demonstrations gives the seeds of the tasks that are not taught once on seed 0.
func (task wobTask) demonstrations() []int {
	switch task.name {
	case "multi-layouts":
		return []int{0, -1}
	case "click-checkboxes":
		return []int{-1} // seed 0 ticks nothing
	}
	return []int{0}
}

// wobValue spells a value of an instruction as a parameter takes it.
func wobValue(text string) string {
	if day, err := time.Parse("01/02/2006", text); err == nil {
		return day.Format(time.DateOnly)
	}
	return map[bool]string{false: text}[text == "nothing"]
}

func wobTasks() []wobTask {
	submit := func(u *user) { u.Click(host.PushButton, "subbtn") }
	login := func(u *user, v []string) {
		u.Fill(host.TextField, "username", v[0])
		u.Fill(host.Password, "password", v[1])
		submit(u)
	}
	enter := func(u *user, v []string) {
		u.Fill(host.TextField, "tt", v[0])
		submit(u)
	}
	tick := func(u *user, v []string) {
		for label := range strings.SplitSeq(v[0], ", ") {
			u.Click(host.Checkbox, label)
		}
		submit(u)
	}
	search := func(u *user, v []string) {
		var labels [4]string
		var role host.Role
		u.Await("the form", func(s *host.Scene) bool {
			for i, n := range s.Nodes {
				for k, pattern := range []string{"Genre", "Director", "Year|Date"} {
					if n.Role == host.TextField && n.Is(host.Web) && regexp.MustCompile(pattern).MatchString(s.Label(i)) {
						labels[k] = s.Label(i)
					}
				}
				if n.Is(host.Web|host.Pressable) && slices.Contains([]string{"Submit", "Search", "Go!"}, s.Label(i)) {
					labels[3], role = s.Label(i), n.Role
				}
			}
			return labels[3] != ""
		})
		for i, label := range labels[:3] {
			u.Fill(host.TextField, label, v[i])
		}
		u.Click(role, labels[3])
	}
	answer := func(button, field, send string) func(*user, []string) {
		return func(u *user, v []string) {
			row := u.FindIn(v[0], "trash")
			u.ClickAt(host.Point{X: row.X - 80, Y: row.Y + 4})
			u.Click(host.Text, button)
			u.Fill(map[bool]host.Role{true: host.TextField, false: host.TextArea}[field == ""], field, v[1])
			u.Click(host.Image, send)
		}
	}
	const movies, logIn = `for (.*) movies directed by (.*) from year (\d+)`, `username "(.*)" and the password "(.*)" into`
	return []wobTask{
		{"login-user", logIn, 1, login},
		{"login-user-popup", logIn, 1, login},
		{"enter-text", `Enter "(.*)" into`, -1, enter},
		{"enter-text-dynamic", `Enter "(.*)" into`, -1, enter},
		{"enter-password", `password "(.*)" into`, 0, func(u *user, v []string) {
			u.Fill(host.Password, "password", v[0])
			u.Fill(host.Password, "verify", v[0])
			submit(u)
		}},
		{"enter-date", `Enter (.*) as the date`, -1, func(u *user, v []string) {
			box := u.Find(host.Date, "")
			u.ClickAt(host.Point{X: box.X + 8, Y: box.Center().Y})
			u.Type(strings.ReplaceAll(v[0], "/", ""))
			submit(u)
		}},
		{"choose-list", `Select (.*) from`, -1, func(u *user, v []string) {
			u.Click(host.Choice, "options")
			u.Do("sleep", "0.3", "type", v[0]+"\n")
			u.Click(host.PushButton, "Submit")
		}},
		{"click-button", `on the "(.*)" button`, -1, func(u *user, v []string) { u.Click(host.PushButton, v[0]) }},
		{"click-link", `the link "(.*)"`, -1, func(u *user, v []string) { u.Click(host.Group, v[0]) }},
		{"click-dialog", `Close the dialog`, -1, func(u *user, v []string) { u.Click(host.PushButton, "Close") }},
		{"click-option", `Select (.*) and`, -1, func(u *user, v []string) {
			u.Click(host.Radio, v[0])
			submit(u)
		}},
		{"click-checkboxes", `Select (.*) and click`, -1, tick},
		{"click-checkboxes-large", `Select (.*) and click`, -1, tick},
		{"multi-orderings", movies, -1, search},
		{"multi-layouts", movies, -1, search},
		{"copy-paste", `Copy the text`, -1, func(u *user, v []string) {
			u.Click(host.TextArea, "to-copy")
			u.Key("ctrl+a", "ctrl+c")
			u.Click(host.TextField, "answer-input")
			u.Key("ctrl+v")
			submit(u)
		}},
		{"email-inbox-delete", `email by (.*) and click`, -1, func(u *user, v []string) { u.ClickIn(v[0], "trash") }},
		{"email-inbox-important", `email by (.*) and click`, -1, func(u *user, v []string) { u.ClickIn(v[0], "star") }},
		{"email-inbox-reply", `email by (.*) and reply to them with the text "(.*)"`, -1, answer("Reply", "reply-text", "send-reply")},
		{"email-inbox-forward", `email by (.*) and forward that email to (.*)\.`, -1, answer("Forward", "", "send-forward")},
	}
}

func serveMiniWoB(u *user, reports chan<- report) string {
	wheel, err := zip.OpenReader(root + "/.cache/miniwob-1.1.0-py3-none-any.whl")
	if err != nil {
		u.t.Fatalf("%v; run `make setup`", err)
	}
	u.t.Cleanup(func() { wheel.Close() })
	return u.listen(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/report" {
			var rep report
			json.NewDecoder(r.Body).Decode(&rep)
			reports <- rep
			return
		}
		data, err := fs.ReadFile(wheel, "miniwob/html"+r.URL.Path)
		if err != nil {
			http.NotFound(w, r)
			return
		}
		http.ServeContent(w, r, r.URL.Path, time.Time{}, strings.NewReader(strings.Replace(string(data), "</head>", judgeScript+"</head>", 1)))
	}))
}

// TestMiniWoB teaches each task on one seed and replays it on MINIWOB_RUNS others (1 if
// that is not set). MINIWOB_SEED moves those, to try seeds that have never been tried.
func TestMiniWoB(t *testing.T) {
	first, _ := strconv.Atoi(os.Getenv("MINIWOB_SEED"))
	runs, _ := strconv.Atoi(cmp.Or(os.Getenv("MINIWOB_RUNS"), "1"))
	solved, total := 0, 0
	for _, task := range wobTasks() {
		t.Run(task.name, func(t *testing.T) {
			u := newUser(t)
			u.do(nil, "config", "set", "privacy.hide_password_keys", "true")
			u.do(nil, "config", "set", "replay.find_timeout", "2s")
			reports := make(chan report, 8)
			base := serveMiniWoB(u, reports)
			next := func(wait time.Duration) report {
				select {
				case r := <-reports:
					return r
				case <-time.After(wait):
					return report{}
				}
			}
			episode := func(seed int) []string {
				u.Visit(fmt.Sprintf("%sminiwob/%s.html?seed=%d", base, task.name, seed))
				instruction := next(rig.Patience).Instruction
				m := regexp.MustCompile(task.instruction).FindStringSubmatch(instruction)
				if m == nil {
					t.Fatalf("cannot read the instruction %q (%v)", instruction, u.Err)
				}
				u.See(strings.Fields(instruction)[0])
				return m[1:]
			}

			var s api.Skill
			var taught []string
			for _, seed := range task.demonstrations() {
				taught = episode(seed)
				s = u.teach(func() { task.demonstrate(u, taught) })
				if r := next(rig.Patience); r.Reward != 1 {
					t.Fatalf("the demonstration itself earned %+v", r)
				}
			}
			for seed := 1; seed <= runs; seed++ {
				result, _ := u.try(wobParams(t, s, task, taught, episode(first+seed))...)
				wait := rig.Patience
				if !result.OK {
					wait = 300 * time.Millisecond
				}
				switch r := next(wait); {
				case r.Ended && r.Reward != 1, result.OK && !r.Ended:
					t.Errorf("seed %d: the page says %+v, and Leap says %+v", first+seed, r, result)
				case r.Ended && result.OK:
					solved++
				default:
					t.Logf("seed %d: %s", first+seed, result.Error)
				}
				total++
			}
		})
	}
	t.Logf("solved %d of %d", solved, total)
	if 10*solved < 9*total {
		t.Errorf("solved %d of %d; at most a tenth may halt", solved, total)
	}
}

// wobParams gives each parameter the new value that stands where its example stood.
func wobParams(t *testing.T, s api.Skill, task wobTask, taught, values []string) (params []string) {
	sorted := func(list string) []string { return slices.Sorted(strings.SplitSeq(list, ", ")) }
	for i, example := range taught {
		n := len(params)
		for _, p := range s.Parameters {
			if p.Secret && i == task.secret || p.Example != nil && slices.Equal(sorted(*p.Example), sorted(wobValue(example))) {
				params = append(params, p.Name+"="+wobValue(values[i]))
			}
		}
		if len(params) == n {
			t.Fatalf("no parameter stands for %q in %+v", example, s.Parameters)
		}
	}
	return params
}
