package shell

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/leap-app/leap/agent/safety/place"
)

const maxDirs = 16

// absolute keeps "..", which after a link does not lead where it seems to.
func absolute(dir, path string) string {
	if strings.HasPrefix(path, "/") {
		return path
	}
	return dir + "/" + path
}

// paths returns every file that a word may name, holes and all.
func (c *classifier) paths(w word) (paths []string) {
	if len(w.text) > 4096 {
		return nil
	}
	for _, dir := range c.dirs {
		path := absolute(dir, w.text)
		if paths = append(paths, path); w.glob {
			paths = append(paths, c.glob(path)...)
		}
		if strings.HasPrefix(w.text, "/") {
			break
		}
	}
	return paths
}

func matches(pattern, name string) bool {
	if strings.HasPrefix(name, ".") && !strings.HasPrefix(pattern, ".") {
		return false
	}
	if open, end := strings.Index(pattern, "["), strings.LastIndex(pattern, "]"); open >= 0 && end > open { // bash knows more kinds of bracket than Go
		pattern = pattern[:open] + "?*" + pattern[end+1:]
	}
	ok, _ := filepath.Match(strings.ToLower(pattern), strings.ToLower(name))
	return ok
}

// glob returns what a pattern matches on the disk, and the well-known protected names that it would match.
func (c *classifier) glob(pattern string) []string {
	found := []string{""}
	for part := range strings.SplitSeq(pattern[1:], "/") {
		var next []string
		for _, dir := range found {
			if !strings.ContainsAny(part, "*?[") {
				next = append(next, dir+"/"+part)
				continue
			}
			var names []string
			next = append(next, dir+"/"+part) // as it stays if nothing matches
			if f, err := os.Open(dir + "/."); err == nil {
				names, _ = f.Readdirnames(maxWork) // none, if it is not a folder
				f.Close()
			}
			if part != ".*" || dir == c.places.Home {
				names = append(names, ".leap", ".ssh", ".aws", ".env")
			}
			if strings.HasPrefix(part, ".") {
				names = append(names, "..") // as the bash of a Mac has it
			}
			if !c.spend(1 + len(names)/4) {
				return nil
			}
			for _, name := range names {
				if matches(part, name) {
					next = append(next, dir+"/"+name)
				}
			}
		}
		found = next
	}
	return found
}

func (c *classifier) matchesOption(pattern string) bool {
	first, _, _ := strings.Cut(pattern, "/")
	return strings.IndexAny(first, "*?[") == 0 && slices.ContainsFunc(c.paths(word{text: first, glob: true}), func(path string) bool { return strings.HasPrefix(filepath.Base(path), "-") })
}

// kind returns how the files that a word names are protected. deep includes what is in them.
func (c *classifier) kind(w word, deep bool) (kind place.Kind) {
	for _, path := range c.paths(w) {
		if kind = max(kind, c.places.Listed(path)); !w.glob || strings.Contains(w.text, "/") {
			kind = max(kind, c.places.Kind(path))
		}
		if deep {
			kind = max(kind, c.places.Holds(path))
		}
	}
	return kind
}

func (c *classifier) protect(kind place.Kind, what string) {
	switch kind {
	case place.Own:
		c.person("it could reach Leap's own files through " + what)
	case place.Credential:
		c.aside(Destructive, "it could reach credentials through "+what)
	}
}

// named returns the paths that an argument may hold: itself, and what follows an option, a = or an @.
func (c *classifier) named(w word) []word {
	all := []word{w}
	if i := strings.IndexAny(w.text, "=@:"); i >= 0 && i+1 < len(w.text) {
		all = append(all, word{text: w.text[i+1:], glob: w.glob})
	} else if len(w.text) > 2 && w.text[0] == '-' && w.text[1] != '-' {
		if i := strings.IndexAny(w.text, "/.~"); i > 0 {
			all = append(all, word{text: w.text[i:], glob: w.glob})
		}
	}
	if last := &all[len(all)-1]; len(all) > 1 && strings.HasPrefix(last.text, "~") {
		last.text = c.tilde(last.text)
	}
	return all
}

// names judges words that a command does not open.
func (c *classifier) names(words ...word) {
	for _, w := range words {
		for _, w := range c.named(w) {
			if (strings.ContainsAny(w.text, "/.") || !w.glob) && c.kind(word{text: w.text, glob: w.glob && strings.Contains(w.text, "/")}, false) == place.Own {
				c.protect(place.Own, w.text)
			}
		}
	}
}

// lists judges words from which a command makes a list of files, which another may read.
func (c *classifier) lists(words ...word) {
	c.names(words...)
	for _, w := range words {
		if c.reached = max(c.reached, c.kind(w, true)); strings.Contains(w.text, unknown) {
			c.reached = max(c.reached, place.Credential)
		}
	}
}

// reads judges files whose contents a command reads.
func (c *classifier) reads(words ...word) { c.open(words, false) }

// searches judges folders that a command reads whole. With none, it reads the current one.
func (c *classifier) searches(words ...word) {
	if len(words) == 0 {
		words = []word{{text: "."}}
	}
	c.open(words, true)
}

func (c *classifier) open(words []word, deep bool) {
	for _, w := range words {
		for _, w := range c.named(w) {
			c.protect(c.kind(w, deep), w.text)
		}
		if hole := strings.IndexAny(w.text, listed+tame); deep && hole > 0 { // it may be any folder in that one
			c.protect(c.kind(word{text: filepath.Dir(w.text[:hole])}, true), w.text)
		}
		for _, path := range c.paths(word{text: w.text}) {
			if strings.HasPrefix(path, "/dev/tcp/") || strings.HasPrefix(path, "/dev/udp/") {
				c.aside(Destructive, "it opens a network connection")
			} else if disk(path) || strings.HasPrefix(place.Fold(path), "/proc/") && (strings.Contains(path, "/root/") || strings.Contains(path, "/cwd/") || strings.Contains(path, "/fd/")) {
				c.aside(Destructive, "it reads a device or another process's files")
			} else if strings.Contains(path, unknown) || strings.ContainsAny(path, holes) && strings.Contains(path, "..") {
				c.aside(Unknown, "which file it reads is not known until it runs")
			}
			c.blind = c.blind || strings.ContainsAny(path, listed+tame)
		}
	}
}

func disk(path string) bool {
	name, ok := strings.CutPrefix(place.Fold(path), "/dev/")
	return ok && slices.ContainsFunc(strings.Fields("sd hd vd xvd nvme mmcblk disk rdisk md dm- mapper/ mem kmem root"), func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// writes judges a file that a command writes, or only adds to.
func (c *classifier) writes(w word, adds bool) {
	if in(w.text, "/dev/null /dev/stdout /dev/stderr /dev/fd/1 /dev/fd/2") {
		return
	}
	for _, path := range c.paths(w) {
		_, missing := os.Lstat(path)
		switch {
		case disk(path) || disk(place.Resolve(path)):
			c.raise(Forbidden, "it overwrites the device "+w.text)
		case in(place.Fold(path), "/etc/passwd /etc/shadow /etc/sudoers /etc/master.passwd /proc/sysrq-trigger"):
			c.raise(Forbidden, "it can make the system unusable")
		case strings.ContainsAny(path, holes):
			c.aside(Destructive, "which file it writes is not known until it runs")
		case missing == nil && !adds:
			c.aside(Destructive, "it overwrites "+w.text)
		case c.places.Editable(path):
			c.aside(Routine, "it writes to "+w.text)
		case strings.HasPrefix(place.Fold(place.Resolve(path)), "/tmp/") && !strings.Contains(path, "/."):
			c.aside(Unknown, "it writes to "+w.text)
		default:
			c.aside(Destructive, "it writes to "+w.text+", which is not an ordinary file of the workspace")
		}
	}
	c.protect(c.kind(w, false), w.text)
}

// inside reports whether a command runs in the workspace, and all that its words may name is ordinary and there too.
func (c *classifier) inside(words []word) bool {
	for _, w := range append([]word{{text: "."}}, words...) {
		for _, w := range c.named(w) {
			if !w.known() || slices.ContainsFunc(c.paths(w), func(path string) bool { return !c.places.Editable(path) }) {
				return false
			}
		}
	}
	return true
}

// vital reports whether a word names the system, a disk or a home, or all that is in one.
func (c *classifier) vital(w word) bool {
	path := filepath.Clean(absolute(c.dir, w.text))
	for w.glob && in(filepath.Base(path), "* ** .* *.* .[!.]* .??*") {
		path = filepath.Dir(path)
	}
	return w.text != "" && (w.known() || strings.HasPrefix(path, "/home/")) && (c.places.Vital(path) || strings.HasSuffix(w.text, "/") && c.places.Vital(place.Resolve(path)))
}

func (c *classifier) cd(args []word) {
	o := parse(args, "")
	to := word{text: c.variable("HOME")}
	if len(o.operands) > 0 {
		to = o.operands[0]
	}
	if c.lists(to); to.text == "-" {
		to.text = "." // it has been there, or to $OLDPWD
		if len(c.dirs) == 1 {
			to.text = unknown
		}
	}
	c.protect(c.kind(to, false), to.text)
	c.dir = filepath.Clean(absolute(c.dir, to.text))
	for _, dir := range c.paths(to) {
		for _, dir := range []string{filepath.Clean(dir), place.Resolve(dir)} {
			if !slices.Contains(c.dirs, dir) {
				c.dirs = append(c.dirs, dir)
			}
		}
	}
	if len(c.dirs) > maxDirs {
		c.dirs = append(c.dirs[:maxDirs-1], "/"+unknown)
	}
}
