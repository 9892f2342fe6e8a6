package secret

import (
	"slices"
	"strings"
)

// Looks reports whether a text may hold a secret, also one that is told in words. It is for what
// must never be remembered, and so takes more for a secret than Redact does.
func Looks(text string) bool {
	if strings.Contains(text, Mark) || len(shapes(text)) > 0 || hasCard(text) {
		return true
	}
	words := strings.Fields(strings.NewReplacer(":", " : ", "=", " = ", "：", " : ", "密码", " password ", "是", " is ").Replace(strings.ToLower(text)))
	for i := range words {
		words[i] = strings.Trim(words[i], `.,;!?"'()“”`+"`")
	}
	for i, w := range words {
		numeric := slices.Contains([]string{"pin", "cvv", "cvc", "otp", "ssn", "passcode"}, w) ||
			i > 0 && slices.Contains([]string{"security code", "door code", "access code", "recovery code", "2fa code", "security number"}, words[i-1]+" "+w)
		spoken := strings.HasPrefix(w, "pass") && Named(w) || slices.Contains([]string{"pw", "pwd", "passcode", "passwort", "contraseña", "passe"}, w) || i > 0 && w == "phrase" && (words[i-1] == "seed" || words[i-1] == "recovery")
		if (numeric || spoken || Named(w) || w == "key") && told(words[i+1:min(len(words), i+8)], numeric, spoken) {
			return true
		}
	}
	return false
}

// told reports whether the words after a secret's name give its value.
func told(words []string, numeric, spoken bool) bool {
	linked := false
	for i, w := range words {
		switch {
		case slices.Contains([]string{"is", "was", ":", "=", "ist", "est", "es"}, w):
			linked = true
			continue
		case numeric && (i == 0 || linked) && len(w) >= 3 && strings.Trim(w, "0123456789-") == "":
			return true
		case hasDigit(w) && (spoken && len(w) >= 6 || (i == 0 || linked) && len(w) >= 10):
			return true
		case spoken && linked && w != "" && !strings.HasSuffix(w, "ed") &&
			!slices.Contains([]string{"in", "on", "at", "not", "never", "always", "kept", "the", "a", "an", "set", "too", "wrong", "secret"}, w):
			return true
		}
		linked = false
	}
	return false
}

// hasCard looks for 13 to 19 digits, perhaps in groups, that pass Luhn's check.
func hasCard(text string) bool {
	for i := 0; i < len(text); i++ {
		if text[i] < '2' || text[i] > '6' || i > 0 && alnum(text[i-1]) {
			continue
		}
		var digits []int
		for j := i; j < len(text) && len(digits) < 19; j++ {
			if digit(text[j]) {
				digits = append(digits, int(text[j]-'0'))
			} else if text[j] != ' ' && text[j] != '-' || !digit(text[j-1]) {
				break
			}
			if len(digits) >= 13 && (j+1 == len(text) || !alnum(text[j+1])) && luhn(digits) {
				return true
			}
		}
	}
	return false
}

func luhn(digits []int) bool {
	sum := 0
	for i, d := range digits {
		if (len(digits)-i)%2 == 0 {
			d = d*2/10 + d*2%10
		}
		sum += d
	}
	return sum%10 == 0
}
