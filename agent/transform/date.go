package transform

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The orders in which a date's numbers may stand. Every order also reads the dates that are evident.
const (
	evident    = "evident" // the year comes first in full, or the month is named
	dayFirst   = "day/month/year"
	monthFirst = "month/day/year"
	yearFirst  = "year/month/day"
)

const notDate misfit = "it is not a date or time of that form"

// A moment is a date, a time of day or both. A year, month or day that it lacks is 0.
type moment struct {
	year, month, day     int
	hour, minute, second int
	timed                bool
}

func sampleMoment() moment { return moment{2031, 4, 9, 17, 5, 8, true} }

func namesWeekday(word string) bool {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if shortens(word, day.String()) {
			return true
		}
	}
	return false
}

// cutTime reads the time of day in s, if there is one, and returns the rest.
func (m *moment) cutTime(s string) (rest string, ok bool) {
	to := strings.IndexByte(s, ':')
	if to < 0 { // 5 pm
		if !strings.HasSuffix(s, "am") && !strings.HasSuffix(s, "pm") {
			return s, true
		}
		to = len(strings.TrimRight(s[:len(s)-2], " "))
	}
	rest, tail := strings.TrimRightFunc(s[:to], isDigit), s[to:]
	if digits := to - len(rest); digits < 1 || digits > 2 || strings.HasSuffix(rest, ".") {
		return "", false
	}
	m.hour, m.timed = whole(s[len(rest):to]), true
	for _, field := range [...]*int{&m.minute, &m.second} {
		if len(tail) >= 3 && tail[0] == ':' && only(tail[1:3], isDigit) {
			*field, tail = whole(tail[1:3]), tail[3:]
		}
	}
	if strings.HasPrefix(tail, ".") {
		tail = strings.TrimLeftFunc(tail[1:], isDigit)
	}
	if isDigit(firstRune(tail)) {
		return "", false
	}
	tail = strings.TrimSpace(tail)
	for _, half := range [...]string{"am", "a.m.", "pm", "p.m."} {
		if after, found := strings.CutPrefix(tail, half); found {
			if m.hour < 1 || m.hour > 12 {
				return "", false
			}
			if m.hour, tail = m.hour%12, after; half[0] == 'p' {
				m.hour += 12
			}
		}
	}
	if zone := strings.TrimSpace(tail); zone == "z" || zone == "utc" || zone == "gmt" || len(zone) >= 5 && len(zone) <= 6 && (zone[0] == '+' || zone[0] == '-') {
		tail = "" // the time stays as it was written
	}
	return rest + " " + tail, m.hour < 24 && m.minute < 60 && m.second < 60
}

// readMoment reads a date or a time. A year of two digits is taken as one of the hundred from firstYear, and refused if that is 0.
func readMoment(s, order string, firstYear int) (m moment, err error) {
	if len(s) > 64 {
		return m, notDate
	}
	s, ok := m.cutTime(strings.ToLower(strings.TrimSpace(s)))
	if !ok || strings.ContainsFunc(s, func(r rune) bool { return !isAlnum(r) && !strings.ContainsRune(" \u00a0,./-_'", r) }) {
		return m, notDate
	}
	for _, word := range texts(s, runs(s, isLetter)) {
		switch month := monthNamed(word); {
		case month > 0 && m.month == 0:
			m.month = month
		case namesWeekday(word):
		case !slices.Contains([]string{"st", "nd", "rd", "th", "of", "de", "the", "at", "t"}, word):
			return m, notDate
		}
	}
	fields := texts(s, runs(s, isDigit))
	if len(fields) == 0 && m.month == 0 && m.timed {
		return m, nil
	}
	year, month, day, ok := arrange(fields, order, m.month > 0)
	if !ok || m.month == 0 && strings.Contains(strings.Trim(s, ", "), ",") && !strings.ContainsAny(s, "/-.") || len(month) > 2 || len(day) > 2 {
		return m, notDate
	}
	switch m.year, m.month, m.day = whole(year), m.month+whole(month), whole(day); {
	case len(year) == 2 && firstYear == 0:
		return m, misfit("its year has only two digits")
	case len(year) == 2:
		m.year = firstYear + (m.year+100-firstYear%100)%100
	case year != "" && (len(year) != 4 || m.year < 1000):
		return m, notDate
	}
	leap := m.year
	if leap == 0 {
		leap = 2000
	}
	if m.month < 1 || m.month > 12 || day != "" && time.Date(leap, time.Month(m.month), m.day, 0, 0, 0, 0, time.UTC).Day() != m.day {
		return m, misfit("there is no such day")
	}
	return m, nil
}

// arrange says which of a date's numbers is which.
func arrange(f []string, order string, monthIsNamed bool) (year, month, day string, ok bool) {
	if len(f) == 1 && !monthIsNamed && (len(f[0]) == 8 || len(f[0]) == 6) && order != evident {
		s, n := f[0], len(f[0])
		if f = []string{s[:2], s[2:4], s[4:]}; order == yearFirst {
			f = []string{s[:n-4], s[n-4 : n-2], s[n-2:]}
		}
	}
	switch n := len(f); {
	case monthIsNamed && n == 1 && len(f[0]) == 4:
		return f[0], "", "", true
	case monthIsNamed && n == 1:
		return "", "", f[0], true
	case monthIsNamed && n == 2 && (len(f[0]) == 4 || order == yearFirst):
		return f[0], "", f[1], true
	case monthIsNamed && n == 2:
		return f[1], "", f[0], true
	case monthIsNamed:
	case n == 2 && len(f[0]) == 4:
		return f[0], f[1], "", true
	case n == 2 && len(f[1]) == 4:
		return f[1], f[0], "", true
	case n == 3 && (len(f[0]) == 4 || order == yearFirst):
		return f[0], f[1], f[2], true
	case n == 3 && order == dayFirst:
		return f[2], f[1], f[0], true
	case n == 3 && order == monthFirst:
		return f[2], f[0], f[1], true
	}
	return "", "", "", false
}

// dateFields lists the fields of a layout, each before those that it starts with.
func dateFields() []string {
	return []string{"YYYY", "YY", "MMMM@de", "MMMM@es", "MMMM@fr", "MMMM@it", "MMMM@nl", "MMMM@pt", "MMMM", "MMM",
		"MM", "M", "DD", "Do", "D", "dddd", "ddd", "Q", "HH", "H", "hh", "h", "mm", "ss", "A", "a"}
}

// field writes one field of a layout, or "" if the moment lacks it.
func (m moment) field(name string) string {
	var n int
	switch unit := name[0]; {
	case unit == 'Y' && m.year > 0:
		return strconv.Itoa(m.year)[4-len(name):]
	case unit == 'M' && m.month > 0 && len(name) > 2:
		_, language, _ := strings.Cut(name, "@")
		return shorten(monthNames(language)[m.month-1], name)
	case unit == 'd' && m.day > 0 && m.year > 0:
		return shorten(time.Date(m.year, time.Month(m.month), m.day, 0, 0, 0, 0, time.UTC).Weekday().String(), name)
	case name == "Do" && m.day > 0:
		return strconv.Itoa(m.day) + ordinalSuffix(m.day)
	case unit == 'M' && m.month > 0:
		n = m.month
	case unit == 'Q' && m.month > 0:
		n = (m.month + 2) / 3
	case unit == 'D' && m.day > 0:
		n = m.day
	case !m.timed:
		return ""
	case unit == 'A':
		return [...]string{"AM", "PM"}[m.hour/12]
	case unit == 'a':
		return [...]string{"am", "pm"}[m.hour/12]
	case unit == 'H':
		n = m.hour
	case unit == 'h':
		n = (m.hour+11)%12 + 1
	case unit == 'm':
		n = m.minute
	case unit == 's':
		n = m.second
	default:
		return ""
	}
	if len(name) == 2 && n < 10 {
		return "0" + strconv.Itoa(n)
	}
	return strconv.Itoa(n)
}

func shorten(name, field string) string {
	if len(field) == 3 {
		return name[:3]
	}
	return name
}

func (m moment) write(layout string) (string, error) {
	var out strings.Builder
	fields := dateFields()
	for layout != "" {
		i := slices.IndexFunc(fields, func(f string) bool { return strings.HasPrefix(layout, f) })
		switch c, end := layout[0], strings.IndexByte(layout, ']'); {
		case i >= 0 && m.field(fields[i]) == "":
			return "", misfit("a part of the date or time is missing")
		case i >= 0:
			out.WriteString(m.field(fields[i]))
			layout = layout[len(fields[i]):]
		case c == '[' && end > 0:
			out.WriteString(layout[1:end])
			layout = layout[end+1:]
		case c == '[' || c < 0x80 && isLetter(rune(c)):
			return "", misfit("the layout has an unknown field")
		default:
			out.WriteByte(c)
			layout = layout[1:]
		}
	}
	return out.String(), nil
}

func redate(s, order string, firstYear int, layout string) (string, error) {
	m, err := readMoment(s, order, firstYear)
	if err != nil {
		return "", err
	}
	return m.write(layout)
}

func sayDate(s, order string, firstYear int, layout string) string {
	var notes []string
	if order != evident {
		notes = append(notes, order)
	}
	if firstYear > 0 && strings.Contains(layout, "YYYY") {
		notes = append(notes, fmt.Sprintf("%d to %d", firstYear, firstYear+99))
	}
	if len(notes) > 0 {
		s += " (" + strings.Join(notes, ", ") + ")"
	}
	sample, _ := sampleMoment().write(layout)
	return s + " written like " + sample
}
