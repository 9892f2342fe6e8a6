package shell

import (
	"slices"
	"strings"
)

// git reports whether a git command changes nothing.
func (c *classifier) git(args []word) (ok bool) {
	global, rest := leading(args, "-C -c --git-dir --work-tree --namespace")
	harmless := func(w word) bool {
		key, value, _ := strings.Cut(strings.ToLower(w.text), "=")
		return strings.HasPrefix(key, "color.") || in(key, "core.quotepath core.abbrev log.date diff.renames diff.algorithm") || key == "core.pager" && (value == "cat" || value == "")
	}
	if !global.only("-C -c -P --no-pager --no-optional-locks --literal-pathspecs --no-replace-objects") || slices.ContainsFunc(global.values("-c"), func(w word) bool { return !harmless(w) }) {
		c.raise(Destructive, "it changes what git runs")
		return false
	}
	c.apart(func() {
		for _, dir := range global.values("-C") {
			c.cd([]word{dir})
		}
		if ok = len(rest) == 0 || gitReads(rest[0].text, rest[1:]); !ok {
			return
		}
		o := parse(after(rest, 1), "-S -G -e --grep --author --format --pretty")
		switch sub := first(rest); {
		case sub == "grep":
			if !o.has("-e -f") {
				o.operands = after(o.operands, 1)
			}
			if c.reads(o.operands...); o.has("--no-index --untracked") {
				c.searches(o.operands...)
			}
		case sub == "diff" && len(o.operands) == 2: // outside a repository, it compares any two folders
			c.searches(o.operands...)
		case in(sub, "show diff log blame annotate cat-file hash-object config whatchanged"):
			c.reads(append(o.operands, o.values("--contents --file")...)...)
		default:
			c.names(o.operands...)
		}
	})
	return ok
}

func gitReads(sub string, args []word) bool {
	o := parse(args, "")
	verb := o.operand(0)
	switch sub {
	case "status", "log", "show", "diff", "blame", "annotate", "shortlog", "describe", "rev-parse", "rev-list", "ls-files", "ls-tree", "cat-file", "show-ref", "show-branch", "for-each-ref", "merge-base", "name-rev",
		"count-objects", "check-ignore", "check-attr", "check-ref-format", "cherry", "whatchanged", "diff-tree", "diff-files", "diff-index", "range-diff", "var", "version", "verify-commit", "verify-tag":
		return !o.may("--output --ext-diff")
	case "grep":
		return !parse(args, "-e").may("-O --open-files-in-pager")
	case "fsck":
		return !o.may("--lost-found")
	case "hash-object":
		return !o.may("-w")
	case "help":
		return o.only("-a -g --all")
	case "ls-remote":
		return o.only("-h -t -q --heads --tags --refs --get-url --symref") && (verb == "" || in(verb, "origin upstream"))
	case "branch", "tag":
		const filters = "--contains --no-contains --merged --no-merged --points-at"
		o = parse(args, "--sort --format")
		safe := filters + " -l --list --sort --format --color --no-color --column --no-column -i --ignore-case"
		if sub == "branch" {
			safe += " -a -r -v --all --remotes --verbose --show-current --abbrev --no-abbrev"
		} else {
			safe += " -n -0 -1 -2 -3 -4 -5 -6 -7 -8 -9"
		}
		return o.only(safe) && (len(o.operands) == 0 || o.has(filters+" -l --list -n"))
	case "config":
		o = parse(args, "-f --file --type")
		return o.only("-l -z -f --list --get --get-all --get-regexp --get-urlmatch --global --local --system --worktree --file --show-origin --show-scope --name-only --bool --int --type --null --includes") &&
			(o.has("-l --list --get --get-all --get-regexp --get-urlmatch") && strings.HasPrefix(first(args), "-") || in(verb, "get list") || o.atMost(1) && strings.Contains(verb, "."))
	case "remote":
		return o.only("-v -n --verbose --all --push") && (verb == "" || in(verb, "show get-url")) && !strings.Contains(o.operand(1), ":")
	case "stash":
		return in(first(args), "list show") && !o.may("--output --ext-diff")
	case "reflog":
		return !in(verb, "expire delete drop write") && !o.may("--output --ext-diff")
	case "worktree", "sparse-checkout":
		return first(args) == "list"
	case "submodule":
		return len(args) == 0 || in(first(args), "status summary")
	case "notes":
		return len(args) == 0 || in(first(args), "list show")
	case "bisect":
		return first(args) == "log"
	case "lfs":
		return in(first(args), "ls-files status env version")
	case "symbolic-ref":
		return o.only("-q --short --quiet") && o.atMost(1)
	case "clean":
		return o.has("-n --dry-run") && o.only("-n -d -x -X -f --dry-run") && strings.HasPrefix(first(args), "-") && !given(args, "--")
	}
	return false
}

// destroysInGit reports whether a git command that changes something may lose or publish work, or set up a program to run.
func destroysInGit(o options) bool {
	if o.may("--output --ext-diff --exec --upload-pack --open-files-in-pager --force --hard --amend --discard-changes") {
		return true
	}
	return slices.ContainsFunc(o.operands[:min(3, len(o.operands))], func(w word) bool {
		switch w.text {
		case "branch", "tag", "switch":
			return o.has("-d -D -f -M -C --delete")
		case "checkout":
			return !o.has("-b") || o.has("-f")
		case "grep":
			return o.has("-O")
		}
		return in(w.text, "push reset clean restore rm rebase filter-branch filter-repo gc prune update-ref config credential drop clear expire delete remove set-url deinit foreach run difftool")
	}) && !in(o.operand(0), "add commit")
}
