//go:build linux

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/resources/practice"
)

func wantBooking(u *user, site *practice.Site, n int, want practice.Booking) {
	u.t.Helper()
	if got := site.Bookings(); len(got) != n || got[n-1] != want {
		u.t.Fatalf("the site holds %+v, want %d ending in %+v", got, n, want)
	}
}

func TestFormWithEveryControl(t *testing.T) {
	bothWays(t, func(t *testing.T, u *user) {
		site := practice.New()
		u.Visit(u.listen(site))
		s := u.teach(func() {
			u.Fill(host.TextField, "Name", "Ann Lex")
			u.Key("BackSpace", "e")
			u.Click(host.Text, "Book a ticket") // an idle click
			u.Do("click", "5", "click", "4")
			u.Fill(host.TextField, "Email", "ann@example.org")
			u.Click(host.Choice, "Ticket")
			u.Key("Down", "Return")
			u.Click(host.Checkbox, "Vegetarian")
			u.Click(host.Radio, "Middle") // a change of mind
			u.Click(host.Radio, "Aisle")
			date := u.Find(host.Date, "Date")
			u.ClickAt(host.Point{X: date.X + 16, Y: date.Center().Y})
			u.Type("03052030")
			u.Fill(host.Password, "Password", "taught-s3cret")
			u.Click(host.PushButton, "Book")
			u.See("Saved Ann Lee")
		})
		wantBooking(u, site, 1, practice.Booking{Name: "Ann Lee", Email: "ann@example.org", Ticket: "Stalls", Seat: "Aisle", Date: "2030-03-05", Password: "taught-s3cret", Vegetarian: true})
		u.wantSteps(s, "Fill Name with {{name}}", "Fill Email with {{email}}", "Choose {{ticket}} in Ticket", "Tick Vegetarian",
			"Choose {{seat}} in Seat", "Fill Date with {{date}}", "Fill Password with {{password}}", "Press Book")

		for i, want := range []practice.Booking{
			{Name: "Zoë 李 Иван مرحبا 😀", Email: "z@example.org", Ticket: "Balcony", Seat: "Box", Date: "2031-12-01", Password: "pässwörd 密", Vegetarian: true},
			{Name: "{{x}} {{email}} $(x) `id` <b>", Email: "o'hara+1@example.org", Ticket: "Standing", Seat: "Middle", Date: "1999-01-31", Password: "{{name}}"},
		} {
			u.run("name="+want.Name, "email="+want.Email, "ticket="+want.Ticket, "seat="+want.Seat, "date="+want.Date, "password="+want.Password, fmt.Sprint("vegetarian=", want.Vegetarian))
			wantBooking(u, site, 2+i, want)
		}

		u.do(nil, "config", "secret", "set", "skills/task/password", "from-the-vault")
		u.run("name=Vi")
		wantBooking(u, site, 4, practice.Booking{Name: "Vi", Email: "ann@example.org", Ticket: "Stalls", Seat: "Aisle", Date: "2030-03-05", Password: "from-the-vault", Vegetarian: true})

		u.impatient()
		u.halts([]string{"step 3", "Gallery", "Balcony"}, "ticket=Gallery")
		wantBooking(u, site, 4, site.Bookings()[3])
		u.neverStored("taught-s3cret", "pässwörd", "from-the-vault")
	})
}

// The person never touches the mouse, never rests, and submits from the password field.
func TestFormByKeyboardAtFullSpeed(t *testing.T) {
	bothWays(t, func(t *testing.T, u *user) {
		site := practice.New()
		u.Visit(u.listen(site))
		u.Click(host.TextField, "Name")
		s := u.teach(func() {
			u.Type("Ann Lee\tann@example.org\tS\t \t \t03052030\t\ttaught-s3cret")
			// A busy browser drops what it has not yet told of a page that is left.
			u.Await("the password", func(s *host.Scene) bool { return s.Focus() >= 0 && s.Nodes[s.Focus()].Length == len("taught-s3cret") })
			u.Key("Return")
			u.See("Saved Ann Lee")
		})
		wantBooking(u, site, 1, practice.Booking{Name: "Ann Lee", Email: "ann@example.org", Ticket: "Stalls", Seat: "Aisle", Date: "2030-03-05", Password: "taught-s3cret", Vegetarian: true})
		slices.SortFunc(s.Steps, func(a, b api.Step) int { return strings.Compare(a.Text, b.Text) }) // fields that a browser tells of at once have no order
		u.wantSteps(s, "Choose {{seat}} in Seat", "Choose {{ticket}} in Ticket", "Fill Date with {{date}}", "Fill Email with {{email}}",
			"Fill Name with {{name}}", "Fill Password with {{password}}", "Press Return in Password", "Tick Vegetarian")
		u.run("password=other-s3cret")
		wantBooking(u, site, 2, practice.Booking{Name: "Ann Lee", Email: "ann@example.org", Ticket: "Stalls", Seat: "Aisle", Date: "2030-03-05", Password: "other-s3cret", Vegetarian: true})
		u.neverStored("taught-s3cret", "s3cret")
	})
}

func TestOtherControls(t *testing.T) {
	u := newUser(t)
	site := u.serve(`<form onsubmit="save(); return false">
		<p><label>Name <input name=name value="Type here"></label>
		<p><label>Notes <textarea name=notes rows=4></textarea></label>
		<p><label>Guests <input name=guests type=number></label>
		<p><label>Arrival <input name=arrival type=time></label>
		<p><label>Room <select name=room size=3><option>Red<option>Green<option>Blue</select></label>
		<p><label>Colour <select name=colour><option>None<option>Amber<option>Teal</select></label>
		<p><label><input name=news type=checkbox checked> Send me news</label>
		<p><label>Volume <input name=volume type=range max=10 value=5></label>
		<div style="height:1500px"></div><button>Save</button><p id=out></form>`)
	s := u.teach(func() {
		u.Click(host.TextField, "Name", "--repeat", "3", "--delay", "30", "1")
		u.Type("Ann")
		u.Fill(host.TextArea, "Notes", "one\ntwo")
		u.Key("Tab")
		u.Type("3\t0930A")
		room := u.Find(host.Choice, "Room")
		u.ClickAt(room.Center())
		colour := u.Find(host.Choice, "Colour")
		u.ClickAt(colour.Center())
		u.Do("sleep", "0.3")
		u.ClickAt(host.Point{X: colour.Center().X, Y: colour.Y + colour.H + 36})
		box := u.Find(host.Checkbox, "Send me news")
		u.ClickAt(host.Point{X: box.X + 60, Y: box.Center().Y}) // on its label
		u.Key("Tab", "Right", "Right")
		u.Do("click", "--repeat", "20", "--delay", "10", "5", "sleep", "0.7")
		u.Click(host.PushButton, "Save")
		u.See("Saved Ann")
	})
	u.wantPosts(site, "arrival=09:30&colour=Amber&guests=3&name=Ann&notes=one\ntwo&room=Green&volume=7")
	u.wantSteps(s, "Fill Name with {{name}}", "Fill Notes with {{notes}}", "Fill Guests with {{guests}}", "Fill Arrival with {{arrival}}",
		"Choose {{room}} in Room", "Choose {{colour}} in Colour", "Untick Send me news", "Fill Volume with {{volume}}", "Press Save")
	u.Visit(site.url)
	long := strings.Repeat("many words ", 20)
	u.run("name=Bo", "notes=a\tb\n\n"+long+"\nend", "guests=12", "arrival=12:05", "room=blue", "colour=Teal", "volume=2")
	u.wantPosts(site, "arrival=12:05&colour=Teal&guests=12&name=Bo&notes=a\tb\n\n"+long+"\nend&room=Blue&volume=2")
	u.run("name=Cy", "notes=", "arrival=00:00", "send_me_news=yes") // over what the last run left
	u.wantPosts(site, "arrival=00:00&colour=Amber&guests=3&name=Cy&news=on&notes=&room=Green&volume=7")
}

func TestPointerGestures(t *testing.T) {
	u := newUser(t)
	page := `<style>div{padding:20px;margin:10px;border:1px solid;width:200px}</style>
		<div role=button ondblclick="save({name:'double'})">Open</div>
		<div role=button oncontextmenu="menu.hidden=false;return false">Report</div>
		<div id=menu role=menu hidden><p role=menuitem onclick="menu.hidden=true;save({name:'archive'})">Archive<p role=menuitem onclick="save({name:'wrong'})">Rename</div>
		<div role=button onpointerdown="window.held=1">Card</div>
		<div role=button onpointerup="if(window.held)save({name:'drop'})">Finished</div><p id=out>`
	site := u.serve(page)
	s := u.teach(func() {
		u.Click(host.PushButton, "Open", "--repeat", "2", "--delay", "40", "1")
		u.See("Saved double")
		u.Click(host.PushButton, "Report", "3")
		u.Click(host.MenuItem, "Archive")
		u.See("Saved archive")
		from, to := u.Find(host.PushButton, "Card").Center(), u.Find(host.PushButton, "Finished").Center()
		u.Do(strings.Fields(fmt.Sprintf("mousemove %d %d mousedown 1 sleep 0.1 mousemove %d %d sleep 0.1 mouseup 1", from.X, from.Y, to.X, to.Y))...)
		u.See("Saved drop")
	})
	u.wantSteps(s, "Double-click Open", "Right-click Report and choose Archive", "Drag Card to Finished")
	u.change(site, `<div style="height:90px"></div>`+page)
	u.run()
	u.wantPosts(site, "name=double", "name=archive", "name=drop")
}

func TestDetoursAndPages(t *testing.T) {
	u := newUser(t)
	var got []string
	mux := http.NewServeMux()
	page := func(path, html string) {
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				got = append(got, r.FormValue("name"))
			}
			fmt.Fprint(w, script+strings.ReplaceAll(html, "NAME", r.FormValue("name")))
		})
	}
	page("/{$}", `<h1>Home</h1><a href=/help>Help</a> <a href=/new>New contact</a>`)
	page("/help", `<h1>Nothing here</h1>`)
	page("/new", `<form method=post action=/thanks><label>Name <input name=name></label><label><input type=checkbox>Private</label><button>Add</button></form>`)
	page("/thanks", `<h1>Thank you</h1><p>NAME is contact number 1041.`)
	home := u.listen(mux)
	u.serve("<h1>Elsewhere</h1>")
	s := u.teach(func() {
		u.Visit(home)
		u.Click(host.Link, "Help")
		u.See("Nothing here")
		u.Do("sleep", "0.2", "key", "alt+Left")
		u.Click(host.Link, "New contact")
		u.Click(host.Checkbox, "Private")
		u.Fill(host.TextField, "Name", "Ann")
		u.Click(host.Checkbox, "Private")
		u.Click(host.PushButton, "Add")
		u.See("Thank you")
	})
	u.wantSteps(s, "Press New contact", "Fill Name with {{name}}", "Press Add")
	if s.Steps[0].Commits || !s.Steps[2].Commits {
		t.Errorf("only the last step commits: %+v", s.Steps)
	}
	u.run("name=Bo") // from the page that the demonstration ended on

	lookalike := u.serve(`<h1>Home</h1><a href=# onclick="save()">New contact</a>`)
	u.run("name=Cy")
	u.wantPosts(lookalike)
	if u.Key("ctrl+w"); fmt.Sprint(got) != "[Ann Bo Cy]" {
		t.Errorf("the site received %v", got)
	}
}

func TestTextCopiedFromAPageIsReadAfresh(t *testing.T) {
	u := newUser(t)
	page := `<h1>Order</h1><p>Reference: <b>%s</b> (keep it)</p><p>Total: 12</p>
		<form onsubmit="save();return false"><label>Name <input name=name></label><button>Save</button></form><p id=out>`
	site := u.serve(fmt.Sprintf(page, "QX4471"))
	s := u.teach(func() {
		u.Click(host.Text, "QX4471", "--repeat", "2", "--delay", "40", "1")
		u.Key("ctrl+c")
		u.Click(host.TextField, "Name")
		u.Key("ctrl+v", "Return")
		u.See("Saved QX4471")
	})
	u.wantSteps(s, "Read the text shown in chromium as {{copied}}", "Fill Name with {{copied}}", "Press Return in Name")
	u.change(site, fmt.Sprintf(page, "ZZ9 001"))
	u.run()
	u.wantPosts(site, "name=ZZ9 001")
	u.neverStored("QX4471")
}

func TestAlertIsAnEffect(t *testing.T) {
	u := newUser(t)
	page := `<form onsubmit="save();alert('Saved '+this.elements.name.value);return false"><label>Name <input name=name></label><button>Save</button></form>`
	site := u.serve(page)
	s := u.teach(func() {
		u.Fill(host.TextField, "Name", "Ann")
		u.Click(host.PushButton, "Save")
		u.See("Saved Ann")
		u.Do("sleep", "0.6") // Chromium ignores input to a prompt that has only just shown
		u.Key("Return")
		u.Find(host.PushButton, "Save")
	})
	u.wantSteps(s, "Fill Name with {{name}}", "Press Save", "Press OK")
	u.change(site, page)
	u.run("name=Bo")
	u.wantPosts(site, "name=Bo")
}

func TestLocalFileAndFrame(t *testing.T) {
	u := newUser(t)
	inner := u.serve(`<form onsubmit="save();return false"><label>Name <input name=name></label><button>Save</button></form><p id=out>`)
	stranger := u.serve(inner.page)
	path := filepath.Join(u.dir, "outer.html")
	show := func(frame *site) {
		u.must(os.WriteFile(path, []byte(`<title>Outer</title><h1>Outer</h1><iframe src="`+frame.url+`"></iframe>`), 0o600))
		u.Visit("file://" + path)
		u.Find(host.PushButton, "Save")
	}
	show(inner)
	u.teach(func() {
		u.Fill(host.TextField, "Name", "Ann")
		u.Click(host.PushButton, "Save")
		u.See("Saved Ann")
	})
	u.run("name=Bo")
	u.wantPosts(inner, "name=Ann", "name=Bo")

	u.impatient()
	show(stranger)
	u.halts([]string{"step 1"}, "name=Cy")
	u.wantPosts(stranger)
}

func TestReturnInTheAddressBarPressesNothingInThePage(t *testing.T) {
	u := newUser(t)
	next := u.serve(form(nameField + saveButton))
	first := u.serve(`<button onclick="save({name: 'like'})">Like</button><p id=out>`)
	s := u.teach(func() {
		u.Click(host.PushButton, "Like")
		u.See("Saved like")
		u.Key("ctrl+l")
		u.Do("sleep", "0.3", "type", "--delay", "20", next.url)
		u.Do("sleep", "0.6", "key", "Return")
		u.Click(host.TextField, "Name")
		u.Do("sleep", "0.3", "key", "ctrl+l", "sleep", "0.3") // and back to the same field
		u.Fill(host.TextField, "Name", "Ann")
		u.Click(host.PushButton, "Save")
		u.See("Saved Ann")
	})
	u.wantSteps(s, "Press Like", "Open "+next.url, "Fill Name with {{name}}", "Press Save")
	u.wantPosts(first, "name=like")
}
