// Package practice is a small booking site on which to try Leap.
package practice

import (
	_ "embed"
	"html/template"
	"net/http"
	"slices"
	"sync"
)

//go:embed page.html
var page string

// Booking is one submitted form.
type Booking struct {
	Name, Email, Ticket, Seat, Date, Password string
	Vegetarian                                bool
}

// Site serves the form, and keeps its bookings in memory.
type Site struct {
	page     *template.Template
	mu       sync.Mutex
	bookings []Booking
}

// New returns a site with no bookings.
func New() *Site { return &Site{page: template.Must(template.New("page").Parse(page))} }

// Bookings returns what has been submitted, oldest first.
func (s *Site) Bookings() []Booking {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.bookings)
}

// ServeHTTP shows the form and, after a POST, what was saved.
func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/" {
		http.NotFound(w, r)
		return
	}
	var saved *Booking
	if r.Method == http.MethodPost {
		saved = &Booking{r.FormValue("name"), r.FormValue("email"), r.FormValue("ticket"), r.FormValue("seat"),
			r.FormValue("date"), r.FormValue("password"), r.FormValue("vegetarian") != ""}
		s.mu.Lock()
		s.bookings = append(s.bookings, *saved)
		s.mu.Unlock()
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = s.page.Execute(w, saved) // the browser has gone
}
