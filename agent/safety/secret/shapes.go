package secret

import "strings"

func digit(c byte) bool    { return '0' <= c && c <= '9' }
func alnum(c byte) bool    { return digit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' }
func wordByte(c byte) bool { return alnum(c) || c == '_' || c == '-' }

// skip returns where the run of bytes that starts at i ends.
func skip(text string, i int, in func(byte) bool) int {
	for i < len(text) && in(text[i]) {
		i++
	}
	return i
}

func hasDigit(s string) bool { return strings.ContainsAny(s, "0123456789") }

// shapes finds what looks like a key, in one pass over the words of a text.
func shapes(text string) (spans []span) {
	for i := 0; i < len(text); {
		if text[i] == '\\' && i+1 < len(text) && strings.IndexByte("nrt", text[i+1]) >= 0 {
			i += 2
			continue
		} else if !wordByte(text[i]) {
			i++
			continue
		}
		end := skip(text, i, wordByte)
		word, found := text[i:end], span{}
		switch {
		case len(word) >= 20 && issued(word):
			found = span{i, end}
		case len(word) >= 12 && strings.HasPrefix(word, "eyJ"), word == "ya29", word == "SG":
			if to := skip(text, end, func(c byte) bool { return wordByte(c) || c == '.' }); to-end > 30 {
				found = span{i, i + len(strings.TrimRight(text[i:to], "."))}
			}
		case word == "-----BEGIN":
			found = privateKey(text, end)
		case word == "hooks" && strings.HasPrefix(text[end:], ".slack.com/services/T"):
			found = span{end + len(".slack.com/services/"), skip(text, end+len(".slack.com"), func(c byte) bool { return alnum(c) || c == '/' })}
		case strings.HasPrefix(text[end:], "://"):
			found = urlPassword(text, end+3)
		case len(word) >= 5:
			found = assigned(text, word, end)
		}
		if found.to > found.from {
			spans = append(spans, found)
		}
		i = max(end, found.to)
	}
	return spans
}

// issued reports whether a word is a key of a well-known service.
func issued(word string) bool {
	if strings.HasPrefix(word, "AKIA") || strings.HasPrefix(word, "ASIA") {
		return len(word) == 20 && word == strings.ToUpper(word) && !strings.ContainsAny(word, "_-")
	}
	for _, prefix := range []string{"sk-", "sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-",
		"xoxb-", "xoxp-", "xoxa-", "xoxs-", "xoxr-", "xapp-", "AIza", "GOCSPX-", "npm_", "pypi-AgE", "hf_", "gsk_", "xai-", "dop_v1_", "shpat_"} {
		if rest, ok := strings.CutPrefix(word, prefix); ok {
			for part := range strings.FieldsFuncSeq(rest, func(r rune) bool { return r == '-' || r == '_' }) {
				if len(part) >= 16 || len(part) >= 10 && hasDigit(part) {
					return true
				}
			}
		}
	}
	return false
}

// privateKey finds the body of a PEM private key, which may be cut short.
func privateKey(text string, at int) span {
	label, _, ok := strings.Cut(text[at:min(len(text), at+50)], "-----")
	if !ok || !strings.Contains(label, "PRIVATE KEY") {
		return span{}
	}
	from := at + len(label) + len("-----")
	body := text[from:min(len(text), from+16<<10)]
	body, _, ended := strings.Cut(body, "-----END")
	if !ended {
		body = body[:skip(body, 0, func(c byte) bool { return alnum(c) || strings.IndexByte("+/=\r\n\t\\ ", c) >= 0 })]
	}
	for line := range strings.FieldsFuncSeq(body, func(r rune) bool { return r > 127 || !alnum(byte(r)) && r != '+' && r != '/' }) {
		if len(line) >= 40 {
			return span{from + len(body) - len(strings.TrimLeft(body, "\r\n")), from + len(strings.TrimRight(body, "\r\n"))}
		}
	}
	return span{}
}

func urlPassword(text string, at int) span {
	authority := text[at:skip(text, at, func(c byte) bool { return c > ' ' && strings.IndexByte("/\"'`", c) < 0 })]
	colon, end := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@')
	if colon < 0 || end < colon || placeholder(authority[colon+1:end]) {
		return span{}
	}
	return span{at + colon + 1, at + end}
}

// placeholder reports whether a value only stands for a secret.
func placeholder(value string) bool {
	if value == "" || strings.IndexByte("$<{%*[(", value[0]) >= 0 || strings.HasPrefix(value, Mark) || strings.HasPrefix(value, "secret://") {
		return true
	}
	value = strings.ToLower(value)
	switch value {
	case "password", "pass", "passwd", "pwd", "secret", "token", "true", "false", "none", "null", "changeme":
		return true
	}
	return strings.HasPrefix(value, "your") || strings.HasPrefix(value, "xxx") || strings.HasSuffix(value, "...")
}

// assigned finds the literal that is given to a secret's name, which ends at a place in the text.
func assigned(text, name string, end int) span {
	gap := func(c byte) bool { return c == ' ' || c == '\t' || c == '"' || c == '\'' || c == '\\' }
	sign := skip(text, end, gap)
	if sign == len(text) || text[sign] != '=' && text[sign] != ':' {
		return span{}
	}
	header := strings.HasSuffix(name, "uthorization") || strings.HasSuffix(name, "AUTHORIZATION")
	if !header && !Named(name) {
		return span{}
	}
	from := sign + 1
	if strings.HasPrefix(text[sign:], ":=") {
		from++
	}
	from = skip(text, from, gap)
	quoted := text[from-1] == '"' || text[from-1] == '\''
	if scheme := skip(text, from, alnum); header && scheme-from <= 6 {
		from = skip(text, scheme, gap)
	}
	shout := name == strings.ToUpper(name)
	env := shout && sign == end && text[sign] == '=' && (quoted || from == sign+1)
	to := skip(text, from, func(c byte) bool {
		return c > ' ' && strings.IndexByte("\"'`\\", c) < 0 && (quoted || env || strings.IndexByte("&,;", c) < 0)
	})
	value := text[from:to]
	code := !quoted && (strings.ContainsAny(value, "([{") || strings.HasPrefix(strings.TrimPrefix(value, "-"), "0x") && len(value) < 20 ||
		!env && !header && (strings.Contains(value, "Key") || strings.Contains(value, "Token") || strings.Contains(value, "Secret")))
	switch {
	case placeholder(value), code, value[0] == '=', value[0] == '/' && len(value) < 30:
	case header:
		if len(value) >= 8 && (hasDigit(value) || len(value) >= 16) {
			return span{from, to}
		}
	case env && len(value) >= 6 && !Named(value),
		hasDigit(value) && strings.Trim(value, "0123456789.x") != "" && (quoted && len(value) >= 8 || !strings.Contains(value, ".") && len(value) >= 10 && !Named(strings.TrimRight(value, "0123456789"))):
		return span{from, to}
	}
	return span{}
}
