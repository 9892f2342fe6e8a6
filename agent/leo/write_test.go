package leo

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/leap-app/leap/agent/code/write"
	"github.com/leap-app/leap/agent/safety/secret"
)

const (
	success = `"status":"success"`
	failure = `"status":"error"`
)

func TestWriteMatrix(t *testing.T) {
	for _, mode := range []write.Mode{write.Enabled, write.DryRun, write.Disabled} {
		for _, skill := range []string{refiner, editor, planner} {
			for n := range 3 {
				t.Run(fmt.Sprint(mode, skill, n), func(t *testing.T) {
					d := newDesk(t)
					paths := []string{d.put("a", "old\n"), d.put("b", "other\n")}
					d.setup.Mode = mode
					d.says(map[bool]string{true: editOf(paths[0], "old", "new"), false: patchOf(paths[0], "modify", "new")}[skill == editor])
					r, want, writes := d.collect(d.ask(skill, paths[:n]...)), "old\n", 0
					switch {
					case skill == planner || mode == write.Disabled:
						d.has(r, success, `"content":"<<<LEO_`)
					case n != 1:
						if d.has(r, failure, "exactly one", `"skill":"`+skill); d.requests() > 0 {
							t.Error("the model was asked")
						}
					case mode == write.DryRun:
						d.has(r, success, `"mode":"dry_run"`, `"bytes":4`)
					default:
						d.has(r, success, map[string]string{refiner: `"mode":"write"`, editor: `"mode":"edit"`}[skill], `"file":"`+paths[0])
						want, writes = "new\n", 1
					}
					d.holds("a", want, writes)
					if d.holds("b", "other\n", 0); len(d.store.audit) != writes {
						t.Errorf("the audit trail is %v", d.store.audit)
					}
				})
			}
		}
		d := newDesk(t)
		d.setup.Mode, d.setup.Answerer = mode, nil
		d.has(d.call("leo_apply_edit", editArgs{Target: d.put("a", "old\n"), Find: "old", Replace: "new"}), []string{`"mode":"edit"`, `"mode":"dry_run"`, "disabled"}[mode])
		d.holds("a", []string{"new\n", "old\n", "old\n"}[mode], []int{1, 0, 0}[mode])
	}
}

func TestRefiningALargeFileReturnsLittle(t *testing.T) {
	d := newDesk(t)
	var old string
	for i := range 2000 {
		old += fmt.Sprintf("\tvalue%d := compute(%[1]d)\n", i)
	}
	path, want := d.put("big.go", old), strings.ReplaceAll(old, "compute", "derive")
	d.says("Here it is.\n" + strings.Replace(patchOf(path, "modify", "```go\n"+want+"```"), "Changed it.", strings.Repeat("变更 ", 3000), 1))
	r := d.has(d.ask(refiner, path), success)
	d.holds("big.go", want, 1)
	if t.Logf("%d bytes for a file of %d", len(spell(r)), len(want)); len(spell(r)) >= 1000 || len(r) != 9 {
		t.Errorf("the result is %s", spell(r))
	}
}

func TestAWriteKeepsHowTheFileIsSpelled(t *testing.T) {
	d := newDesk(t)
	for i, c := range [][2]string{{"a\r\nb\r\n", "a\r\nb\r\né\r\n"}, {"a\nb", "a\nb\né"}, {"\ufeffa\nb\n", "\ufeffa\nb\né\n"}, {"a\rb\r", "a\rb\ré\r"},
		{"\xff\xfea\x00\n\x00b\x00", "\xff\xfea\x00\n\x00b\x00\n\x00\xe9\x00"}} {
		name := fmt.Sprint("f", i)
		path := d.dir + name
		for n, request := range []func() result{
			func() result { d.says(patchOf(path, "modify", "a\nb\né\n")); return d.ask(refiner, path) },
			func() result { d.says(editOf(path, "b", "b\né")); return d.ask(editor, path) },
			func() result { return d.call("leo_apply_edit", editArgs{Target: path, Find: "b", Replace: "b\né"}) },
		} {
			d.must(os.Chmod(d.put(name, c[0]), 0o751))
			d.has(request(), success)
			d.holds(name, c[1], n+1)
			if info, _ := os.Stat(path); info.Mode() != 0o751 {
				t.Errorf("the mode is %v", info.Mode())
			}
		}
		d.holds(name+".bak.2", c[0], 0)
	}
	d.says(patchOf(d.dir+"new/f", "create", "made"))
	d.has(d.ask(refiner, d.dir+"new/f"), success, `"action":"create"`)
	d.holds("new/f", "made\n", 0)
}

func TestRepliesThatAreRefused(t *testing.T) {
	d := newDesk(t)
	old := strings.Repeat("some line\n", 200)
	path, other := d.put("a", old), d.put("b", "b\n")
	for _, c := range []struct {
		skill, reply, want string
		requests           int
	}{
		{refiner, patchOf(other, "modify", old), `"validation_stage":"safety"`, 1},
		{editor, editOf(other, "b", "c"), `"validation_stage":"safety"`, 1},
		{refiner, patchOf(path, "create", old), "already exists", 1},
		{refiner, "<<<LEO_PATCH>>>\nACTION: error\nSUMMARY: It is generated.\n<<<END_LEO_PATCH>>>", "It is generated.", 1},
		{refiner, "I would rather not.", `"validation_stage":"syntactic"`, 2},
		{refiner, patchOf(path, "rename", old), `"validation_stage":"extraction"`, 2},
		{refiner, patchOf(path, "modify", ""), "empty", 2},
		{refiner, patchOf(path, "modify", "short"), `"validation_stage":"semantic"`, 2},
		{refiner, patchOf(path, "modify", old+"// ... existing code ..."), "placeholder", 2},
		{refiner, patchOf(path, "modify", old+secret.Mark), "stands for a secret", 2},
		{refiner, patchOf(path, "modify", old)[:900], "cut short", 4},
		{editor, editOf(path, "some line", "x"), "is at lines", 2},
		{editor, editOf(path, "some lime", "x"), "not in the file", 2},
	} {
		d.says(c.reply)
		r := d.has(d.ask(c.skill, path), failure, c.want, "conversation_uuid", "skill_used")
		if d.requests() != c.requests || strings.Contains(spell(r), "some line") {
			t.Errorf("%d requests gave %v", d.requests(), r)
		}
	}
	d.holds("a", old, 0)
	d.holds("b", "b\n", 0)
	d.says("Forgot the envelope.", patchOf(path, "modify", old+"x"))
	d.has(d.ask(refiner, path), success)
	d.holds("a", old+"x\n", 1)
}

func TestFilesThatAreRefusedReachNoModel(t *testing.T) {
	d := newDesk(t)
	d.must(os.Mkdir(d.dir+"../q", 0o700), os.Symlink(d.put(".env", "x"), d.dir+"link"), os.Symlink(d.put("../q/f", "x"), d.dir+"out"), os.Chmod(d.put("locked", "x"), 0o400))
	unreadable := map[string]string{d.dir + ".env": "credentials", d.dir + "link": "credentials", d.put("big", strings.Repeat("x", maxFile+1)): "at most 100000",
		d.put("binary", "\x00\x01\x02\x00\x00"): "binary", d.dir + "../p": "folder", d.dir + "missing": "not exist"}
	for path, want := range unreadable {
		d.has(d.ask(planner, path), failure, want)
		d.has(d.ask(editor, path), failure, want)
	}
	for path, want := range map[string]string{"go.mod": "absolute", d.dir + "out": "leads out", d.dir + "../q/f": "leads out", d.dir + ".git/config": ".git", d.dir + "locked": "read-only"} {
		d.has(d.ask(refiner, path), failure, want)
		d.has(d.call("leo_apply_edit", editArgs{Target: path, Find: "x", Replace: "y"}), failure, want)
	}
	if d.holds("../q/f", "x", 0); d.requests() > 0 {
		t.Error("the model was asked")
	}
}

func TestWhatChangesDuringAReplyStopsTheWrite(t *testing.T) {
	d := newDesk(t)
	path := d.put("a", "old\n")
	during := func(path, action string, meddle func()) result {
		d.answers(func(context.Context, string) string { meddle(); return patchOf(path, action, "new") })
		return d.ask(refiner, path)
	}
	info, _ := os.Stat(path)
	d.has(during(path, "modify", func() { d.must(os.Chtimes(d.put("a", "own\n"), info.ModTime(), info.ModTime())) }), failure, "has changed")
	d.has(during(d.dir+"b", "create", func() { d.put("b", "first") }), failure, "has changed")
	d.holds("b", "first", 0)
	d.has(during(path, "modify", func() { d.locked(func() { d.setup.Mode = write.Disabled }) }), failure, "disabled")
	d.holds("a", "own\n", 0)
}

func TestLiteralEditsAtOnceAllArrive(t *testing.T) {
	d := newDesk(t)
	path := d.put("a", "abcdefgh\n")
	var all sync.WaitGroup
	for _, letter := range strings.Split("abcdefgh", "") {
		all.Go(func() {
			d.has(d.call("leo_apply_edit", editArgs{Target: path, Find: letter, Replace: strings.ToUpper(letter)}), success)
		})
	}
	all.Wait()
	d.holds("a", "ABCDEFGH\n", 8)
}

func TestSecretsAreRestoredOrTheWriteIsRefused(t *testing.T) {
	d := newDesk(t)
	known, shaped := "plain"+"words", "sk-"+strings.Repeat("a1B2", 6)
	pem := "-----BEGIN PRIVATE" + " KEY-----\n" + strings.Repeat(strings.Repeat("QUJD", 16)+"\n", 3) + "-----END PRIVATE" + " KEY-----"
	d.setup.Redactor = secret.New([]string{known})
	old := "name = old\npassword = \"" + known + "\"\nkey = " + shaped + "\n" + pem + "\nmark = " + secret.Mark + "\n"
	path := d.put("a", old)
	refine := func(header string, change func(seen string) string) result {
		var seen string
		d.answers(func(_ context.Context, asked string) string {
			if seen == "" {
				seen = data(asked)
			}
			return strings.Replace(patchOf(path, "modify", change(seen)), "RISK", header+write.Lines(seen)[2]+"\nRISK", 1)
		})
		return d.ask(refiner, path)
	}
	line := func(with string) func(string) string {
		return func(seen string) string { return strings.Replace(seen, write.Lines(seen)[2], with, 1) }
	}
	for _, with := range []string{"key = " + secret.Mark, "key = REDACTED", "key = " + secret.Mark + "‹0000.2›"} {
		d.has(refine("", line(with)), failure, "secret")
	}
	d.has(d.call("leo_apply_edit", editArgs{Target: path, Find: "old", Replace: secret.Mark}), failure, "secret")
	missed := d.has(d.call("leo_apply_edit", editArgs{Target: path, Find: "QUJDQUJDQUJDX", Replace: "x"}), failure)
	d.holds("a", old, 0)
	d.has(refine("", func(seen string) string { return strings.Replace(seen, "old", "new", 1) }), success)
	old = strings.Replace(old, "old", "new", 1)
	d.holds("a", old, 1)
	d.has(refine("REMOVED: ", line("key = env()")), success)
	d.holds("a", strings.Replace(old, shaped, "env()", 1), 2)
	d.answers(func(_ context.Context, asked string) string { return editOf(path, "env()", strings.Fields(asked)[1]) })
	d.has(d.call("ask_leo_skill", skillArgs{Skill: editor, Prompt: "use " + shaped, Paths: []string{path}}), success)
	d.holds("a", old, 3)
	all := fmt.Sprint(d.seen, d.store.jobs, d.store.turns, missed)
	for _, value := range []string{known, shaped, "QUJD"} {
		if strings.Contains(all, value) {
			t.Errorf("%s was sent or stored", value)
		}
	}
}

// source makes a file whose lines repeat, and which may have markers and fences of its own, and a changed one.
func source(random *rand.Rand) (old, changed string) {
	common := []string{"", "}", "\t}", "\treturn nil", "\t\tif err != nil {", "\tcontinue", "// Here is why:", "日本語 é", "aaaa", "1000"}
	if random.IntN(3) == 0 {
		common = append(common, "```", "```go", "<<<END_LEO_PATCH>>>", "<<<LEO_PATCH>>>", "<<<CONTENT>>>", `end = "<<<END_LEO_PATCH>>>"`)
	}
	line := func() string {
		if random.IntN(2) == 0 {
			return common[random.IntN(len(common))] + "\n"
		}
		return fmt.Sprintf("%sx%d := f(%d)\n", strings.Repeat("\t", random.IntN(3)), random.IntN(1000), random.IntN(1000))
	}
	for range 5 + random.IntN(40) {
		l := line()
		if old += l; random.IntN(6) == 0 && !strings.ContainsAny(l, "<`") {
			l = fmt.Sprintf("\ty%d := g()\n", random.IntN(1000))
		}
		changed += l
	}
	return "package p\n" + old + "// end\n", "package q\n" + changed + "// end\n"
}

func TestAReplyCutAnywhereGivesTheRightFileOrNone(t *testing.T) {
	d := newDesk(t)
	random := rand.New(rand.NewPCG(7, 2))
	manners := []string{"repeats", "chats", "goes straight on", "overlaps", "restarts the line", "starts again", "falls silent"}
	tried, wrote := map[string]int{}, map[string]int{}
	for i := range 420 {
		old, want := source(random)
		manner, name, flagged := manners[i%len(manners)], fmt.Sprint("f", i), random.IntN(2) == 0
		path := d.put(name, old)
		full := "Here it is:\n" + patchOf(path, "modify", want)
		if random.IntN(3) == 0 {
			full = strings.Replace(full, want, "```go\n"+want+"```\n", 1)
		}
		at, cuts, parts := 0, 1+random.IntN(3), [][2]int{}
		d.locked(func() {
			d.store.jobs, d.store.turns, d.seen = nil, nil, nil
			d.reply = func(_ context.Context, asked string) (string, bool) {
				from, lead := at, ""
				switch {
				case at > 0 && manner == "falls silent":
					return "", false
				case !strings.HasPrefix(asked, "Your reply was cut"), manner == "starts again":
					from = 0
				case manner == "chats":
					lead = "Sure, continuing:\n\n"
					fallthrough
				case manner == "repeats":
					from = strings.LastIndex(full[:at], data(asked))
				case manner == "overlaps":
					from = max(at-1-random.IntN(80), 0)
				case manner == "restarts the line":
					from = strings.LastIndexByte(full[:at], '\n') + 1
				}
				if cuts--; cuts < 0 || at >= len(full)-1 {
					parts = append(parts, [2]int{from, len(full)})
					return lead + full[from:], false
				}
				at += 1 + random.IntN(len(full)-at-1)
				parts = append(parts, [2]int{from, at})
				return lead + full[from:at], flagged
			}
		})
		r := d.ask(refiner, path)
		got, _ := os.ReadFile(path)
		if tried[manner]++; r["status"] == "success" {
			wrote[manner], old = wrote[manner]+1, want
		}
		if string(got) != old {
			t.Errorf("case %d, a model that %s, in the parts %v: the file is wrong:\n%s", i, manner, parts, write.Diff(name, old, string(got)))
		}
	}
	t.Log(wrote, "of", tried)
	for manner, share := range map[string]int{"repeats": 95, "chats": 95, "goes straight on": 60, "overlaps": 60, "starts again": 90} {
		if 100*wrote[manner] < share*tried[manner] {
			t.Errorf("a model that %s got %d of %d files written", manner, wrote[manner], tried[manner])
		}
	}
}
