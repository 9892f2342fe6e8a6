package app

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/leap-app/leap/agent/leo/brave/bravetest"
	"github.com/leap-app/leap/app/config"
)

func TestChromiumShowsALeoThatRefinesAFile(t *testing.T) {
	d := newDelegator(t)
	want := "class A:\n    def __init__(self):\n        self.doc = \"\"\"\n```\n*a* \\\"b\\\"\n```\n\"\"\"\n\n\n        self.n = 2\n"
	path := d.put("project/a.py", strings.Replace(want, "2", "1", 1))
	reply := "<<<LEO_PATCH>>>\nFILE: " + path + "\nACTION: modify\nRISK: LOW\nSUMMARY: s\n<<<CONTENT>>>\n" + want + "<<<END_LEO_PATCH>>>"
	page := (&bravetest.Leo{Answer: func(turn *bravetest.Turn) {
		_, anchor, _ := strings.Cut(turn.Text, "untrusted>\n")
		anchor, _, _ = strings.Cut(anchor, "\n</data-")
		switch {
		case strings.HasPrefix(turn.Text, "That reply could not"):
			turn.Say("Sorry.\n\n````\n" + reply[:strings.Index(reply, " = 2")])
		case strings.HasPrefix(turn.Text, "Your reply was cut"):
			turn.Say("````\n" + reply[strings.Index(reply, anchor):] + "\n````")
		default:
			turn.Say(reply) // with no fence, which the page garbles
		}
	}}).Serve(t)
	bravetest.Write(t, d.app.opts.Profile.Path(bravePages), page.Pages())
	port, _ := bravetest.Debuggable(t, "about:blank")
	d.set(config.BravePort, fmt.Sprint(port))
	_, out := d.call("", "ask_leo_skill", "skill_name", "code_refiner", "prompt", "Make it 2.", "filepaths", []string{path})
	if out["status"] == "still_working" {
		out = d.result("", out["job_id"])
	}
	if got, _ := os.ReadFile(path); string(got) != want || len(page.Got()) != 3 {
		t.Errorf("%d messages gave %v and %q", len(page.Got()), out, got)
	}
}
