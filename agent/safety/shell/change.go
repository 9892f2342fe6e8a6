package shell

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/leap-app/leap/agent/safety/place"
)

// forbidden denies the few commands that nothing can justify, and reports whether this is one.
func (c *classifier) forbidden(name string, args []word) bool {
	o, reason := parse(args, ""), ""
	sub := strings.ToLower(o.operand(0))
	device := slices.ContainsFunc(o.operands, func(w word) bool { return disk(absolute(c.dir, w.text)) })
	system := slices.ContainsFunc(after(o.operands, 1), func(w word) bool {
		return c.vital(w) && c.places.System(absolute(c.dir, strings.TrimSuffix(w.text, "*")))
	})
	switch {
	case in(name, "rm srm") && (o.has("--no-preserve-root") || o.has("-r -R --recursive") && slices.ContainsFunc(o.operands, c.vital)),
		name == "mv" && len(o.operands) > 1 && !o.has("-t --target-directory") && slices.ContainsFunc(o.operands[:len(o.operands)-1], func(w word) bool { return c.vital(w) && (!w.glob || w.text == "/*") }):
		reason = "it wipes the system or a home folder"
	case in(name, "chmod chown chgrp") && o.has("-R --recursive") && system:
		reason = "it can make the system unusable"
	case (strings.HasPrefix(name, "mkfs") || strings.HasPrefix(name, "newfs") || in(name, "mke2fs mkswap mkdosfs mkntfs")) && (device || len(o.operands) == 0 && len(o.options) == 0 || strings.Contains(join(args), "/dev/")),
		device && (in(name, "shred blkdiscard") || name == "wipefs" && o.has("-a --all -o") || name == "sgdisk" && o.has("-Z -z -o --zap-all --clear") || name == "cryptsetup" && in(sub, "luksformat erase lukserase") ||
			name == "parted" && given(args, "mklabel") || name == "cp" && disk(o.operand(len(o.operands)-1))),
		name == "diskutil" && (in(sub, "erasedisk erasevolume zerodisk randomdisk secureerase partitiondisk reformat") || sub == "apfs" && in(strings.ToLower(o.operand(1)), "deletecontainer deletevolume erasevolume")),
		name == "asr" && given(args, "-erase"),
		name == "dd" && slices.ContainsFunc(args, func(w word) bool { return strings.HasPrefix(w.text, "of=") && disk(absolute(c.dir, w.text[3:])) }):
		reason = "it erases a disk"
	case name == "csrutil" && (sub == "disable" || o.operand(1) == "disable"), name == "spctl" && (in(first(args), "--master-disable --global-disable")):
		reason = "it turns off the system's protection"
	default:
		return false
	}
	c.raise(Forbidden, reason)
	return true
}

// changer judges a command that is not known to be read-only.
func (c *classifier) changer(name string, args []word) {
	o := parse(args, "")
	switch {
	case destroys(name, o):
		c.raise(Destructive, name+" can delete, stop or publish things, or runs code that cannot be checked")
	case in(name, "cp mv ln install rsync ditto chmod sed perl patch") && !c.inside(o.operands):
		c.raise(Destructive, name+" changes something that is not an ordinary file of the workspace")
	case in(name, "cp mv ln install rsync ditto") && c.replaces(o):
		c.raise(Destructive, name+" may replace a file that is there")
	case routine(name, args) && c.inside(args):
		c.raise(Routine, name+" runs the project's code, or changes its files")
	default:
		c.raise(Unknown, strings.TrimSpace(name+" "+subcommand(o))+" is not known to be read-only")
	}
	whole := in(name, "tar zip 7z rsync ditto cpio pax mv") || o.has("-r -R -a --recursive --archive") && in(name, "cp scp rm chmod chown") || name == "ln"
	for i, a := range args {
		target := in(name, "cp mv ln rsync scp") && i == len(args)-1
		for _, w := range c.named(a) {
			c.protect(c.kind(w, whole && !target), w.text)
		}
	}
	if in(name, "git gh mkdir touch rm rmdir") { // these run none of their operands
		return
	}
	code := in(name, "python node perl ruby php deno bun lua swift awk sed expect ssh tmux screen open parallel alias at")
	for _, a := range append(slices.Clone(args), c.input) {
		text := strings.ToLower(a.text)
		if base := filepath.Base(text); (base == "leap" || base == "leap.app") && (name != "go" || first(args) == "run") || strings.Contains(text, "/.leap") || strings.Contains(text, "leap.sock") || strings.Contains(text, "leap_home") {
			c.person("it may run leap, or reach its files")
		}
		for token := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && r != '-' && r != '_' }) {
			if (code || token == text && !in(name, "brew apt apt-get pip npm")) && (token == "leap" && code || in(token, drivers)) {
				c.person("it may run " + token)
			}
		}
	}
	if in(name, "secret-tool keyring") || name == "security" && strings.Contains(strings.ToLower(join(args)), "leap") {
		c.protect(place.Own, name)
	}
}

// replaces reports whether a copy or a move may land on something that exists.
func (c *classifier) replaces(o options) bool {
	n := len(o.operands)
	if n < 2 || o.may("-t --target-directory") {
		return true
	}
	for _, target := range c.paths(o.operands[n-1]) {
		if info, err := os.Stat(target); err == nil && !info.IsDir() {
			return true
		}
		for _, source := range o.operands[:n-1] {
			for _, path := range c.paths(source) {
				if _, err := os.Lstat(filepath.Join(target, filepath.Base(path))); err == nil {
					return true
				}
			}
		}
	}
	return false
}

func subcommand(o options) string {
	if sub := o.operand(0); len(sub) < 20 && strings.Trim(sub, "abcdefghijklmnopqrstuvwxyz-") == "" {
		return sub
	}
	return ""
}

// destroys reports whether a command is known to delete, stop or publish something, or runs code that cannot be read here.
func destroys(name string, o options) bool {
	if in(name, "rm rmdir srm unlink shred trash truncate dd kill pkill killall shutdown reboot halt poweroff init chown chgrp chflags chattr fdisk sfdisk parted gdisk sgdisk wipefs mount umount diskutil "+
		"launchctl systemctl service crontab at security secret-tool defaults tmutil nvram pmset dscl sysadminctl tccutil networksetup systemsetup scutil spctl csrutil xattr userdel usermod passwd "+
		"iptables nft ufw pfctl dropdb dropuser ssh scp sftp nc ncat socat source . alias rimraf history psql mysql sqlite3 redis-cli mongo mongosh") || strings.HasPrefix(name, "mkfs") {
		return true
	}
	switch name {
	case "python", "node", "perl", "ruby", "php", "deno", "bun", "lua":
		return o.may("-c -e -E -p -r --eval --print") && !o.has("-m") || in(o.operand(0), "- eval") || len(o.operands) == 0 && !o.has("--test")
	case "awk", "sed":
		return !o.has("-i --in-place")
	case "curl", "wget":
		return o.may("-d -F -T -X -K --data --data-binary --data-raw --form --upload-file --request --post-file --post-data --unix-socket")
	case "rsync", "tar", "zip":
		return o.may("--delete --delete-after --delete-before --delete-during --remove-source-files --remove-files -m")
	case "chmod":
		return o.may("-R --recursive")
	case "git":
		return destroysInGit(o)
	}
	return o.open || slices.ContainsFunc(o.operands[:min(4, len(o.operands))], func(w word) bool {
		return in(w.text, "rm rmi rb del delete remove uninstall purge prune destroy drop erase clean cleanup autoremove publish unpublish down kill drain flush reset apply") || strings.HasPrefix(w.text, "delete-") || strings.HasPrefix(w.text, "terminate")
	}) && !in(name, "mkdir touch")
}

// routine reports whether a command is an everyday build, test or check. It runs the workspace's own code.
func routine(name string, args []word) bool {
	sub, next := first(args), first(after(args, 1))
	task := func(name string) bool {
		name, _, _ = strings.Cut(name, ":")
		return in(name, "all build test tests check lint vet fmt format typecheck type-check compile bench coverage verify assemble package")
	}
	switch name {
	case "mkdir", "touch", "gofmt", "goimports", "staticcheck", "pytest", "ruff", "black", "isort", "flake8", "mypy", "pylint", "pyright", "tsc", "eslint", "prettier", "jest", "vitest", "mocha", "rustfmt",
		"rspec", "rubocop", "swiftlint", "ctest", "golangci-lint":
		return true
	case "go":
		return (in(sub, "build test vet fmt") || sub == "mod" && in(next, "tidy download")) && !given(args, "-exec -toolexec -vettool -ldflags -gcflags -overlay")
	case "cargo", "swift", "dotnet", "zig":
		return in(sub, "build test check clippy fmt doc bench") && !given(args, "-config -Z")
	case "npm", "pnpm", "yarn", "bun":
		return (task(sub) || sub == "run" && task(next)) && !given(args, "-script-shell -node-options")
	case "npx":
		return in(sub, "tsc eslint prettier jest vitest mocha")
	case "python":
		return sub == "-m" && in(next, "pytest unittest mypy ruff black flake8 compileall py_compile")
	case "node":
		return sub == "--test"
	case "make", "gradle", "gradlew", "mvn", "mvnw", "just", "ninja":
		return !slices.ContainsFunc(args, func(a word) bool {
			return !task(a.text) && !in(a.text, "-s -k -q") && !numeric(strings.TrimPrefix(a.text, "-j"))
		})
	case "git":
		return in(sub, "add commit") && !parse(args, "-m").may("--amend -e --edit -i --interactive")
	}
	return false
}
