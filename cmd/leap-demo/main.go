//go:build linux

// Command leap-demo teaches Leap a task on the practice page and replays it with
// new values. On a private desktop a scripted person does the teaching; on a real one, you do.
package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/cmd/internal/rig"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/resources/practice"
)

func main() {
	if err := demo(); err != nil {
		fmt.Fprintln(os.Stderr, "leap-demo:", err)
		os.Exit(1)
	}
}

func demo() error {
	interrupt := make(chan os.Signal, 1)
	signal.Notify(interrupt, os.Interrupt) // so that the browser and the app are still closed
	dir, err := os.MkdirTemp("", "leap-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	leap, err := rig.Beside(filepath.Join(dir, "leap"))
	if err != nil {
		return err
	}
	defer leap.Do(nil, "daemon", "stop")
	person, err := rig.NewPerson()
	if err != nil {
		return err
	}
	site := practice.New()
	url, stop, err := rig.Serve(site)
	if err != nil {
		return err
	}
	defer stop()
	browser, err := rig.StartBrowser(filepath.Join(dir, "browser"), url)
	if err != nil {
		return err
	}
	defer browser.Close()
	if person.Find(host.PushButton, "Book"); person.Err != nil {
		return person.Err
	}

	if err := show(leap, "teach", "start", "--name", "book-ticket", "book a ticket"); err != nil {
		return err
	}
	if rig.OnPrivateDesktop() {
		fmt.Println("\n(A scripted person books a ticket for Ann Lee in Chromium.)")
		book(person)
	} else if err := awaitBooking(interrupt); err != nil {
		return err
	}
	if err := errors.Join(person.Err, show(leap, "teach", "stop")); err != nil {
		return err
	}
	var skill api.Skill
	if err := leap.Do(&skill, "skills", "show", "book-ticket"); err != nil {
		return err
	}

	want := practice.Booking{Name: "Zoë 李", Email: "zoe@example.org", Ticket: "Balcony", Seat: "Box", Date: "2031-04-09", Password: "practice-only"}
	values := map[string]string{"name": want.Name, "email": want.Email, "ticket": want.Ticket, "seat": want.Seat, "date": want.Date, "password": want.Password}
	args := []string{"run", "--skill", "book-ticket", "--yes"}
	for _, p := range skill.Parameters {
		if value, ok := values[p.Name]; ok {
			args = append(args, "--param", p.Name+"="+value)
		}
	}
	taught := len(site.Bookings())
	if err := show(leap, args...); err != nil {
		return err
	}
	fmt.Println("\nThe site received:")
	for _, b := range site.Bookings() {
		fmt.Printf("  %s <%s>, %s, vegetarian: %t\n", b.Name, b.Email, b.Ticket, b.Vegetarian)
	}
	if all := site.Bookings(); len(all) == taught || all[len(all)-1].Name != want.Name {
		return errors.New("the site has no booking from the run; a demonstration must fill in Name and press Book")
	}
	return nil
}

func book(p *rig.Person) {
	p.Fill(host.TextField, "Name", "Ann Lee")
	p.Key("Tab")
	p.Type("ann@example.org")
	p.Key("Tab", "Down", "Tab", "space")
	p.Click(host.PushButton, "Book")
	p.See("Saved Ann Lee")
}

func awaitBooking(interrupt <-chan os.Signal) error {
	fmt.Print("\nBook a ticket in the browser. When it says Saved, come back and press Return, then keep your hands off: ")
	entered := make(chan error, 1)
	go func() {
		_, err := bufio.NewReader(os.Stdin).ReadString('\n')
		entered <- err
	}()
	select {
	case <-interrupt:
		return errors.New("cancelled")
	case err := <-entered:
		if err != nil {
			return errors.New("nobody is at this terminal; `DISPLAY= make demo` uses a scripted person")
		}
		return nil
	}
}

// show prints a command as it would be typed, and runs it.
func show(leap rig.Leap, args ...string) error {
	typed := make([]string, len(args))
	for i, arg := range args {
		if typed[i] = arg; strings.Contains(arg, " ") {
			typed[i] = "'" + arg + "'"
		}
	}
	fmt.Printf("\n$ leap %s\n", strings.Join(typed, " "))
	cmd := leap.Command(args...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd.Run()
}
