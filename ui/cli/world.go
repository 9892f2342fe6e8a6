package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/leap-app/leap/app/api"
)

// How many of an action's effects, and of a place's least understood actions, are printed. --json has all.
const (
	effectsShown = 4
	doubtsShown  = 5
)

func (c *cli) worldCommand() *cobra.Command {
	show := c.online("show [APP]", "Say what is known of an app or site and what is least understood, or list those known", cobra.MaximumNArgs(1), func(args []string) error {
		name := strings.Join(args, "")
		places, err := c.client.World(c.ctx, name)
		if err != nil {
			return err
		}
		c.show(places, func(w io.Writer) {
			if name == "" {
				listPlaces(w, places)
				return
			}
			for i, p := range places {
				if i > 0 {
					fmt.Fprintln(w)
				}
				printPlace(w, p)
			}
		})
		return nil
	})
	show.Example = `  leap world show mousepad
  leap world show crm.example.com`
	forget := c.online("forget APP", "Erase what is known of an app, with all its sites, or of one site", cobra.ExactArgs(1), func(args []string) error {
		return c.done(c.client.ForgetWorld(c.ctx, args[0]), "Forgotten.")
	})
	return group("world", "See what Leap has learned of how apps respond", show, forget)
}

func listPlaces(w io.Writer, places []api.WorldPlace) {
	if len(places) == 0 {
		fmt.Fprintln(w, "Nothing is known yet. Leap learns as you teach and run skills.")
		return
	}
	rows := [][]string{{"APP", "ORIGIN", "ACTIONS", "UNDERSTOOD"}}
	for _, p := range places {
		rows = append(rows, []string{p.App, p.Origin, fmt.Sprint(len(p.Actions)), fmt.Sprint(len(p.Actions) - len(doubtful(p)))})
	}
	table(w, rows)
}

func doubtful(p api.WorldPlace) (rows [][]string) {
	for _, a := range p.Actions {
		if a.Why != "" {
			rows = append(rows, []string{"  " + describeAction(a), a.Why})
		}
	}
	return rows
}

func printPlace(w io.Writer, p api.WorldPlace) {
	title := cmp.Or(p.Name, p.App)
	if p.Origin != "" {
		title = p.Origin + " in " + title
	}
	fmt.Fprintf(w, "%s: %s\n", printable(title), count(len(p.Actions), "action"))
	for i := range p.Actions {
		a := p.Actions[len(p.Actions)-1-i]
		about := "seen " + count(a.Seen, "time")
		if a.Slow > 0 {
			about += fmt.Sprintf("; takes %.2f s, at most %.2f s", a.Usual, a.Slow)
		}
		fmt.Fprintf(w, "\n%s (%s)\n", printable(describeAction(a)), about)
		for _, e := range a.Effects[:min(len(a.Effects), effectsShown)] {
			fmt.Fprintf(w, "  %3.0f%%  %s\n", 100*e.Chance, printable(describeEffect(e)))
		}
		if more := len(a.Effects) - effectsShown; more > 0 {
			fmt.Fprintf(w, "        and %d more\n", more)
		} else if len(a.Effects) == 0 {
			fmt.Fprintln(w, "  nothing was seen to follow")
		}
	}
	if len(p.Ambient) > 0 {
		fmt.Fprintln(w, "\nWith no action:")
		for _, e := range p.Ambient {
			fmt.Fprintln(w, " ", printable(describeEffect(e)))
		}
	}
	if rows := doubtful(p); rows != nil {
		fmt.Fprintln(w, "\nLeast understood:")
		table(w, rows[:min(len(rows), doubtsShown)])
	} else if len(p.Actions) > 0 {
		fmt.Fprintln(w, "\nEach of these is well understood.")
	}
}

func describeAction(a api.WorldAction) string {
	switch {
	case a.Label != "":
		return a.Verb + ` "` + a.Label + `"`
	case a.Role != "":
		return a.Verb + " some " + a.Role
	}
	return a.Verb
}

func describeEffect(e api.WorldEffect) string {
	words, ok := map[string]string{
		"text": "a line appears", "opened": "a window opens", "closed": "the window closes", "title": "the title changes",
		"page": "another page loads", "gone": "the target goes", "cleared": "a field is emptied", "menu": "a menu opens",
		"form": "new fields appear", "file": "a file is written",
	}[e.Kind]
	if !ok {
		words = e.Kind
	}
	if e.Shape != "" {
		words += `: "` + e.Shape + `"`
	}
	return words
}
