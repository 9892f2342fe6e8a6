package command

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// secretName reports whether the name of a variable, option, header or field sounds like a secret's.
func secretName(name string) bool {
	var spaced []rune
	var last rune
	for _, r := range name {
		if !unicode.IsLetter(r) || unicode.IsUpper(r) && unicode.IsLower(last) {
			spaced = append(spaced, ' ')
		}
		if last = r; unicode.IsLetter(r) {
			spaced = append(spaced, unicode.ToLower(r))
		}
	}
	return slices.ContainsFunc(strings.Fields(string(spaced)), func(part string) bool {
		for end := range strings.FieldsSeq("pass pwd token tokens key keys auth") {
			if strings.HasSuffix(part, end) {
				return !among(part, "bypass compass monkey hotkey hotkeys turkey")
			}
		}
		for within := range strings.FieldsSeq("passw passphrase passcode secret credential cookie authorization") {
			if strings.Contains(part, within) {
				return true
			}
		}
		return among(part, "pw pin otp totp mfa pat jwt psk dsn sig signature session sessionid bearer creds passin passout literal webhook salt mnemonic cvv")
	})
}

func secretFile(name string) bool {
	return among(path.Base(name), ".netrc .npmrc .pypirc .envrc .my.cnf") || strings.HasPrefix(path.Base(name), ".env")
}

// secretOptions returns a program's one-letter options that take a secret. Whatever has a login takes -p.
func secretOptions(program string) string {
	switch {
	case strings.HasPrefix(program, "mysql"), strings.HasPrefix(program, "mariadb"), strings.HasPrefix(program, "mongo"),
		among(program, "login sshpass 7z 7za 7zz rar unrar useradd usermod cqlsh cypher-shell az ncftp ncftpget ncftpput"):
		return "p"
	case among(program, "zip unzip sqlcmd bcp ipmitool mosquitto_pub mosquitto_sub"):
		return "P"
	case among(program, "redis-cli valkey-cli http https xh"):
		return "a"
	case strings.HasPrefix(program, "ldap"):
		return "ws"
	case program == "curl":
		return "uUbE"
	case among(program, "smbclient rpcclient"):
		return "U"
	case program == "lftp":
		return "u"
	case program == "security":
		return "wpPk"
	case program == "ssh-keygen":
		return "NP"
	case program == "openssl":
		return "kK"
	case program == "secret": // gh secret set
		return "b"
	}
	return ""
}

// readsSecret reports whether a command may read a password from its input.
func readsSecret(s stage) bool {
	named := func(names string) bool { return s.has(func(w word) bool { return among(path.Base(w.value), names) }) }
	return named("passwd chpasswd smbpasswd htpasswd su sshpass kinit cryptsetup gpg gpg2 openssl ssh-add secret-tool security hdiutil pass gopass op bw vault login secret") ||
		named("leap") && named("config") ||
		named("sudo") && s.has(func(w word) bool { return shortOption(w.value, "S") > 0 || w.value == "--stdin" }) ||
		s.has(func(w word) bool {
			return among(w.value, "--with-token --passphrase-fd") || strings.HasPrefix(w.value, "--") && strings.Contains(w.value, "stdin") && secretName(w.value)
		})
}

func hasSubcommands(program string) bool {
	return among(program, "git gh glab hg svn jj go cargo rustup npm pnpm yarn bun deno pip pip3 uv poetry conda gem bundle rails composer dotnet swift mvn gradle "+
		"docker podman kubectl helm terraform tofu aws gcloud az fly heroku vagrant brew port apt apt-get dnf systemctl launchctl defaults tmux leap")
}

// random reports whether a long run of characters goes between small letters, capitals and digits more often than names do.
func random(run string) bool {
	const shortest, long = 16, 24
	often := 0.22
	if len(run) >= long && !strings.Contains(run, "/") && strings.ContainsFunc(run, unicode.IsDigit) && strings.ToLower(run) != run {
		often = 0.15
	}
	var last byte
	changes, length := 0, 0
	for _, r := range run {
		var class byte
		switch {
		case unicode.IsLower(r):
			class = 'a'
		case unicode.IsUpper(r):
			class = 'A'
		case unicode.IsDigit(r):
			class = '0'
		default:
			last = 0
			continue
		}
		if last != 0 && class != last && (last != 'A' || class != 'a') {
			changes++
		}
		last, length = class, length+1
	}
	return length >= shortest && float64(changes) >= often*float64(length)
}

// strayPassword reports whether a line looks like a password that was typed at the prompt by mistake.
func strayPassword(line string) bool {
	return len(line) >= 8 && !strings.ContainsAny(line, " \t\n/=") && strings.ContainsFunc(line, unicode.IsUpper) &&
		strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsLetter(r) && !strings.ContainsRune("._-", r) })
}
