package transform

import "strings"

// languages lists those in which months can be named, as a layout writes them after MMMM@.
func languages() []string { return []string{"en", "de", "es", "fr", "it", "nl", "pt"} }

func monthNames(language string) [12]string {
	switch language {
	case "de":
		return [...]string{"Januar", "Februar", "März", "April", "Mai", "Juni", "Juli", "August", "September", "Oktober", "November", "Dezember"}
	case "es":
		return [...]string{"enero", "febrero", "marzo", "abril", "mayo", "junio", "julio", "agosto", "septiembre", "octubre", "noviembre", "diciembre"}
	case "fr":
		return [...]string{"janvier", "février", "mars", "avril", "mai", "juin", "juillet", "août", "septembre", "octobre", "novembre", "décembre"}
	case "it":
		return [...]string{"gennaio", "febbraio", "marzo", "aprile", "maggio", "giugno", "luglio", "agosto", "settembre", "ottobre", "novembre", "dicembre"}
	case "nl":
		return [...]string{"januari", "februari", "maart", "april", "mei", "juni", "juli", "augustus", "september", "oktober", "november", "december"}
	case "pt":
		return [...]string{"janeiro", "fevereiro", "março", "abril", "maio", "junho", "julho", "agosto", "setembro", "outubro", "novembro", "dezembro"}
	}
	return [...]string{"January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November", "December"}
}

// shortens reports whether word is name, or at least its first three letters.
func shortens(word, name string) bool {
	return len(word) >= 3 && len(word) <= len(name) && strings.EqualFold(word, name[:len(word)])
}

// monthNamed gives the one month, from 1, that word spells or shortens in any of the languages, or 0.
func monthNamed(word string) (month int) {
	if len(word) < 3 || len(word) > 10 {
		return 0
	}
	for _, language := range languages() {
		for i, name := range monthNames(language) {
			if !shortens(word, name) {
				continue
			}
			if month != 0 && month != i+1 {
				return 0 // jui
			}
			month = i + 1
		}
	}
	return month
}

func readMonth(s string) (moment, error) {
	s = strings.TrimSpace(s)
	if n := max(whole(s), monthNamed(strings.TrimSuffix(s, "."))); n >= 1 && n <= 12 {
		return moment{month: n}, nil
	}
	return moment{}, misfit("it is not a month")
}
