//go:build linux

package e2e

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"regexp"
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

func wobTasks() []wobTask {
	submit := func(u *user) { u.Click(host.PushButton, "subbtn") }
	return []wobTask{
		{"login-user", `username "(.*)" and the password "(.*)" into`, 1, func(u *user, v []string) {
			u.Fill(host.TextField, "username", v[0])
			u.Fill(host.Password, "password", v[1])
			submit(u)
		}},
		{"enter-text", `Enter "(.*)" into`, -1, func(u *user, v []string) {
			u.Fill(host.TextField, "tt", v[0])
			submit(u)
		}},
		{"enter-password", `password "(.*)" into`, 0, func(u *user, v []string) {
			u.Fill(host.Password, "password", v[0])
			u.Fill(host.Password, "verify", v[0])
			submit(u)
		}},
		{"choose-list", `Select (.*) from`, -1, func(u *user, v []string) {
			u.Click(host.Choice, "options")
			u.Do("sleep", "0.3", "type", v[0]+"\n")
			u.Click(host.PushButton, "Submit")
		}},
		{"click-button", `on the "(.*)" button`, -1, func(u *user, v []string) { u.Click(host.PushButton, v[0]) }},
		{"multi-orderings", `for (.*) movies directed by (.*) from year (\d+)`, -1, func(u *user, v []string) {
			for i, label := range []string{"Genre", "Director", "Year"} {
				u.Fill(host.TextField, label, v[i])
			}
			u.Click(host.Text, "Submit")
		}},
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

// TestMiniWoB teaches each task on one seed and replays it on ten others.
// MINIWOB_SEED moves them all, to try seeds that have never been tried.
func TestMiniWoB(t *testing.T) {
	first, _ := strconv.Atoi(os.Getenv("MINIWOB_SEED"))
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
				u.Visit(fmt.Sprintf("%sminiwob/%s.html?seed=%d", base, task.name, first+seed))
				instruction := next(rig.Patience).Instruction
				m := regexp.MustCompile(task.instruction).FindStringSubmatch(instruction)
				if m == nil {
					t.Fatalf("cannot read the instruction %q (%v)", instruction, u.Err)
				}
				u.See(m[1])
				return m[1:]
			}

			taught := episode(0)
			s := u.teach(func() { task.demonstrate(u, taught) })
			if r := next(rig.Patience); r.Reward != 1 {
				t.Fatalf("the demonstration itself earned %+v", r)
			}
			for seed := 1; seed <= 10; seed++ {
				result, _ := u.try(wobParams(t, s, task, taught, episode(seed))...)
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
	if total-solved > 2 {
		t.Errorf("solved %d of %d; at most 2 may halt", solved, total)
	}
}

// wobParams gives each parameter the new value that stands where its example stood.
func wobParams(t *testing.T, s api.Skill, task wobTask, taught, values []string) (params []string) {
	for i, example := range taught {
		n := len(params)
		for _, p := range s.Parameters {
			if p.Secret && i == task.secret || p.Example != nil && *p.Example == example {
				params = append(params, p.Name+"="+values[i])
			}
		}
		if len(params) == n {
			t.Fatalf("no parameter stands for %q in %+v", example, s.Parameters)
		}
	}
	return params
}
