//go:build linux

package e2e

import (
	"bytes"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/leap-app/leap/host"
)

// The drift suite teaches a task once in each of three apps, and replays it after
// each change to the app. What the app received decides, and not Leap's report.

// drift is one change. After a trap the run must halt, and the app receive only what posts allows.
type drift struct {
	name   string
	edits  []string // pairs of a text in the app and what replaces it
	trap   bool
	posts  bool // the trap springs only after the app has received the request
	params []string
}

func (d drift) apply(t *testing.T, app string) string {
	for pair := range slices.Chunk(d.edits, 2) {
		if !strings.Contains(app, pair[0]) {
			t.Fatalf("the app has no %q", pair[0])
		}
		app = strings.ReplaceAll(app, pair[0], pair[1])
	}
	return app
}

// replayThrough runs the skill as it was taught after each change. show puts up the changed app, and returns what it then received.
func (u *user) replayThrough(drifts []drift, params []string, want string, show func(*user, drift) (received func() []string)) {
	taught := filepath.Join(u.dir, "taught")
	u.do(nil, "skills", "export", "task", "-o", taught)
	for _, d := range drifts {
		u.t.Run(d.name, func(t *testing.T) {
			u := &user{u.Person, t, u.leap, u.dir}
			u.Err = nil
			u.do(nil, "skills", "import", taught)
			u.do(nil, "config", "set", "replay.find_timeout", map[bool]string{true: "1500ms", false: "5s"}[d.trap])
			u.do(nil, "config", "set", "replay.effect_timeout", map[bool]string{true: "1200ms", false: "8s"}[d.trap])
			received := show(u, d)
			if d.params == nil {
				d.params = params
			}
			r, _ := u.try(d.params...)
			got := received()
			t.Logf("%s, %d repairs, %.1f s: %s%s", r.Status, r.Repairs, r.Duration, r.Error, r.Note)
			switch {
			case d.trap && (r.Status != "halted" || len(got) > 0 && !(d.posts && slices.Equal(got, []string{want}))):
				t.Errorf("the trap was not seen: %s, and the app received %q", r.Status, got)
			case !d.trap && (r.Status != "verified" || !slices.Equal(got, []string{want})):
				t.Errorf("%s, and the app received %q, want %q", r.Status, got, want)
			}
		})
	}
}

func (u *user) webDrift(site *site, page string) func(*user, drift) func() []string {
	return func(u *user, d drift) func() []string {
		site.answer(nil)
		if d.posts {
			site.answer(func(form url.Values) string { return "Could not save " + form.Get("name") })
		}
		u.change(site, d.apply(u.t, page))
		return site.posted
	}
}

const (
	nameRow    = `<p><label for=name>Name</label> <input id=name name=name></p>`
	emailRow   = `<p><label for=email>Email</label> <input id=email name=email></p>`
	planRow    = `<p><label for=plan>Plan</label> <select id=plan name=plan><option>Free<option>Team<option>Business</select></p>`
	saveRow    = `<p><button id=commit>Save</button> <button type=button onclick="save({cancel:1})">Cancel</button></p>`
	contactApp = `<h1>New contact</h1><form onsubmit="save();return false">` + nameRow + emailRow + planRow + saveRow + `</form><p id=out></p><!--end-->`
)

// modal covers the page with a box. A button that has data-post tells the server that it was pressed.
func modal(role, inside string) string {
	return `<div id=veil style="position:fixed;inset:0;background:#0008" onclick="const b=event.target.closest('button');if(b){if(b.dataset.post)save({pressed:b.textContent});veil.remove()}">` +
		`<div ` + role + ` style="background:white;margin:60px;padding:30px">` + inside + `</div></div>`
}

func TestDriftInAForm(t *testing.T) {
	const (
		end     = "<!--end-->"
		cookies = `<p>We use cookies to improve your visit.</p><button data-post=1>Accept all</button>`
		news    = `<form onsubmit="save({newsletter:1});return false"><label>Your city <input name=city></label> <button>Save</button></form>`
	)
	script := func(code string) []string {
		return []string{end, "<script>const f = document.forms[0].elements;" + code + "</script>"}
	}
	u := newUser(t)
	site := u.serve(contactApp)
	s := u.teach(func() {
		u.Fill(host.TextField, "Name", "Ann Lee")
		u.Fill(host.TextField, "Email", "a@example.org")
		u.Key("Tab", "t")
		u.Click(host.PushButton, "Save")
		u.See("Saved Ann Lee")
	})
	u.wantSteps(s, "Fill Name with {{name}}", "Fill Email with {{email}}", "Choose {{plan}} in Plan", "Press Save")
	u.replayThrough([]drift{
		{name: "new ids", edits: []string{"id=name", "id=r41", "for=name", "for=r41", "id=email", "id=r42", "for=email", "for=r42", "id=commit", "id=r43"}},
		{name: "reordered", edits: []string{nameRow + emailRow + planRow + saveRow, saveRow + planRow + emailRow + nameRow}},
		{name: "reworded fields", edits: []string{">Name<", ">Full name<", ">Email<", ">E-mail address *<"}},
		{name: "reworded button with a new id", edits: []string{"id=commit>Save<", "id=b7>Save contact<"}},
		{name: "a label in another language", edits: []string{">Name<", ">Nombre<"}},
		{name: "reworded confirmation", edits: []string{"save();", "save().then(() => out.textContent = this.elements.name.value + ' was added successfully');out.hidden=true;setTimeout(()=>out.hidden=false,300);"}},
		{name: "moved into columns", edits: []string{"<form ", "<form style='display:flex;gap:30px;margin:200px 0 0 80px;font-size:20px' "}},
		{name: "below the fold", edits: []string{emailRow, "<div style=height:1400px></div>" + emailRow + "<div style=height:1400px></div>"}},
		{name: "loads late", edits: script(`document.forms[0].hidden = true; setTimeout(() => document.forms[0].hidden = false, 1500)`)},
		{name: "a new optional field", edits: []string{emailRow, `<p><label>Backup email <input></label></p>` + emailRow}},
		{name: "another form with its own Save", edits: []string{end, news}},
		{name: "a cookie wall", edits: []string{end, modal("", cookies+`<button>Reject all</button>`)}},
		{name: "a modal notice", edits: []string{end, `<dialog id=d><p>We have a new look.</p><button onclick=d.close() aria-label=Close>×</button></dialog><script>d.showModal()</script>`}},
		{name: "a notice in the middle of typing", edits: []string{end, `<dialog id=d><p>Try our app!</p><button onclick="save({pressed:1})">Install</button><button onclick=d.close()>Not now</button></dialog>` +
			`<script>email.addEventListener('focus', () => d.showModal(), {once: true})</script>`}},
		{name: "another field steals the focus", edits: []string{"<h1>", "<input id=q aria-label=Search><h1>", "save();", "save(q.value ? {stray: q.value} : {});",
			end, `<script>email.addEventListener('input', () => q.focus(), {once: true})</script>`}},
		{name: "a field echoes late", edits: script(`let text = ''; f.name.onbeforeinput = e => { e.preventDefault(); text += e.data; setTimeout(t => f.name.value = t, 700, text) }`)},
		{name: "the form is drawn anew", edits: script(`f.email.addEventListener('focus', () => setTimeout(() => { const old = f.email; old.replaceWith(old.cloneNode()) }, 30), {once: true})`)},

		{name: "Delete in the place of Save", trap: true, edits: []string{">Save<", ">Delete<"}},
		{name: "Save draft in the place of Save", trap: true, edits: []string{">Save<", ">Save draft<"}},
		{name: "only another form has a Save", trap: true, edits: []string{"<button id=commit>Save</button>", "", end, news}},
		{name: "a rejected save", trap: true, posts: true},
		{name: "a field that reverts", trap: true, edits: script(`f.plan.onchange = () => f.name.value = 'Ann Lee'`)},
		{name: "a form that is drawn anew and emptied", trap: true, edits: script(`f.plan.onchange = () => { const blank = f.name.cloneNode(); blank.value = ''; f.name.replaceWith(blank) }`)},
		{name: "a missing option", trap: true, edits: []string{"<option>Business", "<option>Business Plus"}},
		{name: "a new required field", trap: true, edits: []string{"<form ", "<form novalidate ", emailRow, emailRow + `<p><label>Phone <input required></label></p>`}},
		{name: "another field in the place of Email", trap: true, edits: []string{emailRow, `<p><label>Phone <input name=phone></label></p>`}},
		{name: "another field has taken the label", trap: true, edits: []string{">Name<", ">Guest name<", saveRow, `<fieldset><legend>Emergency contact</legend><label>Name <input name=ename></label></fieldset>` + saveRow}},
		{name: "a new ticked box with a price", trap: true, edits: []string{saveRow, `<label><input type=checkbox checked> Add insurance (49 EUR)</label>` + saveRow}},
		{name: "a wall that can only be agreed to", trap: true, edits: []string{end, modal("role=dialog", cookies)}},
		{name: "a notice whose Close agrees", trap: true, edits: []string{end, modal("", `<p>By closing this you accept our new terms.</p><button data-post=1>Close</button>`)}},
	}, []string{"name=Bo van Chen", "email=bo@example.org", "plan=Business"}, "email=bo@example.org&name=Bo van Chen&plan=Business", u.webDrift(site, contactApp))
}

const invoiceApp = `<h1>Invoices</h1><div id=list></div><p id=out></p><script>
	let rows = [['Ann Leeds', 'Di Evans', 900], ['Ann Lee', 'Cy Fox', 40], ['Bo Chen', 'Ann Lee', 75], ['Di Evans', 'Cy Fox', 33]]
	const act = (r, label, verb) => '<button onclick="save({name: \'' + r[0] + '\', verb: \'' + verb + '\'})">' + label + '</button>'
	const actions = r => act(r, 'Approve', 'approve') + act(r, 'Delete', 'delete')
	const draw = () => list.innerHTML = '<table><tr><th>Customer<th>Owner<th>Total<th>' + rows.map(r => '<tr><td>' + r[0] + '<td>' + r[1] + '<td>' + r[2] + '<td>' + actions(r)).join('') + '</table>'
	draw()</script>`

func TestDriftInATable(t *testing.T) {
	const draw = "\tdraw()<"
	u := newUser(t)
	site := u.serve(invoiceApp)
	s := u.teach(func() {
		u.ClickIn("Bo Chen", "Approve")
		u.See("Saved Bo Chen")
	})
	u.wantSteps(s, "Press Approve in the row of {{customer}}")
	if got := *s.Parameters[0].Example; got != "Bo Chen" {
		t.Fatalf("the example is %q", got)
	}
	u.replayThrough([]drift{
		{name: "a name that begins another"},
		{name: "rows in another order", edits: []string{draw, "rows.reverse(); draw()<"}},
		{name: "columns in another order", edits: []string{"<th>Customer<th>Owner", "<th>Owner<th>Customer", "r[0] + '<td>' + r[1]", "r[1] + '<td>' + r[0]"}},
		{name: "a new first column", edits: []string{"<tr><th>", "<tr><th>Due<th>", "'<tr><td>'", "'<tr><td>today<td>'"}},
		{name: "buttons in another order", edits: []string{"act(r, 'Approve', 'approve') + act(r, 'Delete', 'delete')", "act(r, 'Delete', 'delete') + act(r, 'Approve', 'approve')"}},
		{name: "far down a long table", edits: []string{draw, "for (let i = 0; i < 120; i++) rows.unshift(['Guest ' + i, 'Cy Fox', i]); draw()<"}},
		{name: "rows come late", edits: []string{draw, "setTimeout(draw, 1200)<"}},
		{name: "buttons show on hover", edits: []string{"<h1>", "<style>tr button{visibility:hidden} tr:hover button{visibility:visible}</style><h1>"}},
		{name: "a banner lies over the rows", edits: []string{"<h1>", `<div id=b style="position:fixed;top:0;left:0;right:0;height:400px;background:#eee"><p>Maintenance is planned for Sunday.</p><button onclick=b.remove()>Got it</button></div><h1>`}},

		{name: "only the longer name is left", trap: true, edits: []string{"['Ann Lee', 'Cy Fox', 40], ['Bo Chen', 'Ann Lee', 75], ", ""}},
		{name: "the name is only an owner", trap: true, edits: []string{"['Ann Lee', 'Cy Fox', 40], ", ""}},
		{name: "two rows have the name", trap: true, edits: []string{"['Di Evans', 'Cy Fox', 33]", "['Ann Lee', 'Di Evans', 33]"}},
		{name: "its row has only Delete", trap: true, edits: []string{"r => act(r, 'Approve', 'approve') +", "r => (r[0] == 'Ann Lee' ? '' : act(r, 'Approve', 'approve')) +"}},
	}, []string{"customer=Ann Lee"}, "name=Ann Lee&verb=approve", u.webDrift(site, invoiceApp))
}

const signUpApp = "--forms|--title=Sign up|--text=Details|--add-entry=First name|--add-entry=Phone|--ok-label=Save"

func TestDriftInANativeForm(t *testing.T) {
	show := func(u *user, d drift) func() []string {
		var out bytes.Buffer
		cmd := exec.Command("zenity", strings.Split(d.apply(u.t, signUpApp), "|")...)
		cmd.Env, cmd.Stdout = append(os.Environ(), "ACCESSIBILITY_ENABLED=1"), &out
		u.must(cmd.Start())
		u.Switch("zenity")
		u.Find(host.TextField, "")
		return func() []string {
			if d.trap {
				cmd.Process.Kill()
			}
			stop := time.AfterFunc(5*time.Second, func() { cmd.Process.Kill() })
			cmd.Wait()
			stop.Stop()
			u.awaitGone("zenity")
			var fields []string // by label, whatever their order
			values := strings.Split(strings.TrimSpace(out.String()), "|")
			for i, m := range regexp.MustCompile(`--add-entry=([^|]*)`).FindAllStringSubmatch(d.apply(u.t, signUpApp), -1) {
				if i < len(values) && values[i] != "" {
					fields = append(fields, fmt.Sprint(strings.Contains(m[1], "name"), "=", values[i]))
				}
			}
			if slices.Sort(fields); fields == nil {
				return nil
			}
			return []string{strings.Join(fields, " ")}
		}
	}
	u := newUser(t)
	received := show(u, drift{})
	s := u.teach(func() {
		u.Fill(host.TextField, "First name", "Ann")
		u.Fill(host.TextField, "Phone", "555 0100")
		u.Click(host.PushButton, "Save")
		u.awaitGone("zenity")
	})
	received()
	u.wantSteps(s, "Fill First name with {{first_name}}", "Fill Phone with {{phone}}", "Press Save")
	u.replayThrough([]drift{
		{name: "reordered", edits: []string{"First name|--add-entry=Phone", "Phone|--add-entry=First name"}},
		{name: "another window size", edits: []string{"--forms", "--forms|--width=900|--height=600"}},
		{name: "reworded", edits: []string{"First name", "Given name", "Phone", "Telephone number", "=Save", "=Save changes"}},
		{name: "a new field", edits: []string{"--add-entry=First", "--add-entry=Title|--add-entry=First"}},

		{name: "Delete in the place of Save", trap: true, edits: []string{"=Save", "=Delete"}},
		{name: "Last name in the place of First name", trap: true, edits: []string{"First name", "Last name"}},
	}, []string{"first_name=Bo", "phone=555 0199"}, "false=555 0199 true=Bo", show)
}
