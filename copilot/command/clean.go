// Package command removes the secrets from shell commands, and guesses the next command. It runs nothing.
package command

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/leap-app/leap/host/perceive"
)

const (
	// MaxLine is the length in bytes past which only a command's label is kept.
	MaxLine = 4096
	// maxDepth is how far commands within commands are read. What is deeper is withheld.
	maxDepth = 4

	withheld = perceive.Redacted
)

// Cleaner removes secrets from one shell's commands. It is safe for concurrent use.
type Cleaner struct {
	fish bool
	patterns
}

// NewCleaner returns a Cleaner for zsh, bash or fish.
func NewCleaner(shell string) *Cleaner { return &Cleaner{shell == "fish", newPatterns()} }

// Clean returns a command with perceive.Redacted for each secret, and a label that is only its
// program and subcommand. The text is empty for a command that is blank or begins with a space.
func (c *Cleaner) Clean(line string) (text, label string) {
	if strings.TrimSpace(line) == "" || line[0] == ' ' || line[0] == '\t' {
		return "", ""
	}
	long := len(line) > MaxLine
	line = strings.Map(func(r rune) rune {
		if r >= '\uFDD0' && r <= '\uFDEF' { // the timeline's own marks
			return '\uFFFD'
		}
		return r
	}, strings.TrimSpace(line[:min(len(line), MaxLine)]))
	if strayPassword(line) {
		return withheld, ""
	}
	text = c.clean(line, 0)
	if label = c.label(text); long {
		text = strings.TrimSpace(label + " " + withheld)
	}
	return text, label
}

func (c *Cleaner) clean(line string, depth int) string {
	if depth > maxDepth {
		return withheld
	}
	stages, body := (&lexer{line: line, fish: c.fish}).stages()
	var out strings.Builder
	done := 0
	for i, s := range stages {
		kept := c.arguments(s.words)
		if feedsSecret(s, stages[i+1:]) {
			hideFrom(kept, 1)
		}
		for j, w := range s.words {
			raw := line[w.start:w.end]
			switch {
			case kept[j] != w.value:
				kept[j] = c.scrub(kept[j])
			case w.after == "<<<", len(w.inner) > 0 && (readsSecret(s) || feedsSecret(s, stages[i+1:])),
				slices.ContainsFunc(w.inner, func(inner string) bool { return c.clean(inner, depth+1) != inner }):
				kept[j] = withheld
			case raw != w.value && strings.ContainsAny(w.value, " \t\n"): // it may be a command for another shell
				kept[j] = c.scrub(c.clean(w.value, depth+1))
			default:
				kept[j] = c.scrub(w.value)
			}
			if kept[j] != w.value {
				out.WriteString(line[done:w.start] + kept[j])
				done = w.end
			}
		}
	}
	if out.WriteString(line[done:body]); body < len(line) {
		out.WriteString(withheld)
	}
	return out.String()
}

func hideFrom(values []string, first int) {
	for i := first; i < len(values); i++ {
		values[i] = withheld
	}
}

// arguments returns the values of a command's words, without those that their place shows to be secret.
// A program counts wherever it is named, since it may follow sudo, ssh or docker exec.
func (c *Cleaner) arguments(words []word) []string {
	kept := make([]string, len(words)+1)
	var letters string // the short options that take a secret
	var named []string
	for i, w := range words {
		v, lower := w.value, strings.ToLower(w.value)
		if kept[i] == "" {
			kept[i] = v
		}
		follows := func(names string) bool {
			return slices.ContainsFunc(named, func(n string) bool { return among(n, names) })
		}
		option, _, attached := strings.Cut(v, "=")
		hidesNext := false
		switch at := shortOption(v, letters); {
		case follows("leap") && follows("config") && among(v, "set secret"),
			follows("vault") && among(v, "login unseal put write"),
			follows("htpasswd") && shortOption(v, "b") > 0,
			follows("rabbitmqctl") && among(v, "add_user change_password"),
			among(path.Base(v), "wpa_passphrase mkpasswd"),
			follows("set setenv config configure add") && !among(v, "add set") && secretName(v) && !attached && v[0] != '-',
			secretName(v) && (strings.HasSuffix(v, ":") || strings.HasSuffix(v, "=") && lower == v),
			among(v, "= :") && i > 0 && secretName(words[i-1].value):
			hideFrom(kept, i+1)
		case follows("leap") && option == "--param", follows("curl smbclient") && among(option, "--user --proxy-user"):
			if hidesNext = !attached; attached && kept[i] == v {
				kept[i] = option + "=" + withheld
			}
		case strings.HasPrefix(v, "-") && !attached && c.name.MatchString(v) && secretName(v) && (at == 0 || among(v, "-pass -passin -passout -password")):
			hidesNext = !strings.HasSuffix(v, "-stdin") && !strings.HasPrefix(v, "--no-")
		case at > 0:
			// In a cluster that ends in such an option, any of them may be the one.
			if hidesNext = strings.Contains(letters, v[len(v)-1:]) && len(v) <= 5; at < len(v) && kept[i] == v {
				kept[i] = v[:at] + withheld
			}
		default:
			hidesNext = among(lower, "password passphrase bearer") || strings.HasSuffix(lower, ".psk") || lower == "by" && follows("identified IDENTIFIED") || lower == "auth" && follows("redis-cli")
		}
		if hidesNext {
			kept[i+1] = withheld
		}
		if name := path.Base(v); !slices.Contains(named, name) && len(named) < 32 {
			named = append(named, name)
		}
		if more := secretOptions(path.Base(v)); !strings.Contains(letters, more) {
			letters += more
		}
	}
	return kept[:len(words)]
}

// shortOption returns where the value begins of the first of some options in a word such as -xp, or 0.
func shortOption(v, letters string) int {
	for i := 1; i < len(v) && v[0] == '-' && v[i] != '-' && v[i] != '='; i++ {
		if strings.IndexByte(letters, v[i]) >= 0 {
			return i + 1
		}
	}
	return 0
}

// feedsSecret reports whether what a command writes may be a password, judging by where it goes.
func feedsSecret(s stage, later []stage) bool {
	if len(s.words) == 0 {
		return false
	}
	prints := s.has(func(w word) bool { return among(path.Base(w.value), "echo printf print yes") })
	secret := func(w word) bool { return secretName(w.value) || secretFile(w.value) }
	if prints && s.has(func(w word) bool { return strings.HasPrefix(w.after, ">") && secret(w) }) {
		return true
	}
	return slices.ContainsFunc(later, func(to stage) bool { return to.piped && (readsSecret(to) || prints && to.has(secret)) })
}

func (s stage) has(f func(word) bool) bool { return slices.ContainsFunc(s.words, f) }

// label names the first program of a cleaned command, and its subcommand if it is known to have them.
func (c *Cleaner) label(text string) string {
	stages, _ := (&lexer{line: text, fish: c.fish}).stages()
	words := stages[0].words
	for len(words) > 1 && (strings.Contains(words[0].value, "=") || among(words[0].value, "sudo doas env time nohup command exec nice") && !strings.HasPrefix(words[1].value, "-")) {
		words = words[1:]
	}
	if len(words) == 0 || strings.Contains(words[0].value, "=") || !c.name.MatchString(path.Base(words[0].value)) {
		return ""
	}
	program := path.Base(words[0].value)
	if len(words) > 1 && hasSubcommands(program) && c.subcommand.MatchString(words[1].value) {
		return program + " " + words[1].value
	}
	return program
}

// among reports whether a word is one of a list with spaces between.
func among(word, list string) bool {
	for have := range strings.FieldsSeq(list) {
		if have == word {
			return true
		}
	}
	return false
}

// scrub removes the secrets that show within one word.
func (p patterns) scrub(value string) string {
	value = p.userinfo.ReplaceAllString(value, "${1}"+withheld+"@")
	for _, m := range p.pair.FindAllStringSubmatchIndex(value, -1) {
		if m[1] < len(value) && secretName(value[m[2]:m[3]]) {
			value = value[:m[1]] + withheld
			break
		}
	}
	return p.run.ReplaceAllStringFunc(p.token.ReplaceAllString(value, withheld), func(run string) string {
		if random(run) || slices.ContainsFunc(strings.FieldsFunc(run, func(r rune) bool { return strings.ContainsRune("/_-", r) }), random) {
			return withheld
		}
		return run
	})
}

type patterns struct {
	name, subcommand, userinfo, pair, token, run *regexp.Regexp
}

func newPatterns() patterns {
	return patterns{
		name:       regexp.MustCompile(`^[\w.+-]{1,40}$`),
		subcommand: regexp.MustCompile(`^[a-z][a-z-]{0,19}$`),
		userinfo:   regexp.MustCompile(`(://)(?:[^/\s:]*:\S*|[^/\s]*)@|^[\w.-]+:[^/\s][^\s]*@`),
		pair:       regexp.MustCompile(`([\w.-]+)[\\"'\]]*\s*(?:\+?=|:)\s*`),
		token: regexp.MustCompile(`(?s)-----BEGIN.*|\b(?:gh[pousr]_|github_pat_|glpat-|[sr]k[-_]|xox[a-z]-|xapp-|AKIA|ASIA|AIza|ya29\.|eyJ|npm_|pypi-|hf_|hvs\.|dop_v1_|shpat_|whsec_|SG\.|AGE-SECRET-KEY-)[\w.+/=-]{12,}` +
			`|(?i:[0-9a-f]{32,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})`),
		run: regexp.MustCompile(`[\w+/-]{16,}=*`),
	}
}
