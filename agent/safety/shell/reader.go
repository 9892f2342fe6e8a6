package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// asksAbout reports whether a command with one argument only asks a well-known program for its version or its help.
func asksAbout(name, arg string) bool {
	const tools = "git node npm npx pnpm yarn bun deno python pip pipx uv poetry conda ruby gem bundle perl php composer java javac kotlin mvn gradle rustc cargo rustup gcc g++ cc clang clang++ make cmake ninja swift " +
		"docker docker-compose podman kubectl helm terraform aws gcloud az gh brew curl wget jq yq rg fd bash zsh fish sed awk grep find tar zip rsync sqlite3 psql mysql redis-cli redis-server tsc eslint prettier " +
		"pytest ruff black mypy vim nvim emacs code dotnet ffmpeg pandoc protoc gpg pod flutter dart ls cp mv rm sort date xargs ansible golangci-lint staticcheck tmux apt dpkg nvm pyenv rbenv zig lua ld gdb lldb systemctl"
	switch arg {
	case "--version", "--help":
		return in(name, tools)
	case "-v":
		return in(name, "node npm npx pnpm yarn bun ruby gem perl php docker gcc clang make tsc brew git terraform eslint nginx lua bundle")
	case "-V":
		return in(name, "python pip cargo rustc ssh tmux curl psql mysql")
	case "-version":
		return in(name, "java javac xcodebuild ffmpeg ffprobe swift kotlin mvn")
	case "version":
		return in(name, "openssl terraform helm gcloud az gh hugo zig golangci-lint docker-compose")
	}
	return false
}

// builtin judges what the shell does itself, and reports whether it changes nothing outside the shell.
func (c *classifier) builtin(name string, args []word) bool {
	switch name {
	case ":", "true", "false", "echo", "pwd", "exit", "return", "break", "continue", "wait", "jobs", "dirs", "popd", "type", "times", "help":
		if name == "wait" && given(args, "-p") || name == "jobs" && parse(args, "").may("-x") {
			return false
		}
		for _, a := range args {
			if strings.Contains(a.text, "/") && !strings.Contains(a.text, " ") {
				c.names(a)
			}
		}
	case "printf":
		return len(args) > 0 && !args[0].open() && !strings.HasPrefix(args[0].text, "-v") && !strings.Contains(join(args), "%n")
	case "test", "[":
		c.names(args...)
		for i, a := range args { // the operand of -v is evaluated
			if next := first(after(args, i+1)); a.split && a.open() || (in(a.text, "-v -R") || a.open()) && strings.ContainsAny(next, "["+unknown+listed) {
				return false
			}
		}
	case "cd", "pushd":
		c.cd(args)
	case "read":
		o := parse(args, "-d -n -N -p -t -u -a")
		value := unknown
		if len(o.operands) == 1 && in(c.input.text, tame+" "+listed) && o.only("-r -d") {
			value = c.input.text
		}
		for _, variable := range append(o.operands, o.values("-a")...) {
			c.perhaps(func() { c.assign(variable.text, value) })
		}
	case "unset":
		for _, a := range args {
			c.assign(a.text, unknown)
		}
	case "set":
		return !slices.ContainsFunc(args, func(a word) bool {
			return !in(a.text, "pipefail errexit nounset xtrace") && (len(a.text) < 2 || !in(a.text[:1], "- +") || strings.Trim(a.text[1:], "euxo") != "")
		})
	case "alias", "umask", "history", "hash":
		return numeric(join(args)) && (name == "history" || len(args) == 0)
	case "ulimit":
		return len(parse(args, "").operands) == 0
	case "printenv":
		for _, a := range args {
			if c.mentions(a.text); !syntax.ValidName(a.text) {
				return false
			}
		}
	default:
		return false
	}
	return true
}

// reader judges the everyday tools for files and text, and reports whether this use of one changes nothing.
func (c *classifier) reader(name string, args []word) bool {
	o, ok := parse(args, ""), true
	switch name {
	case "ls", "du", "stat", "realpath", "readlink", "dirname", "basename", "df", "mdls", "lsattr", "getfacl", "namei", "eza", "exa":
		if len(o.operands) == 0 {
			c.lists(word{text: "."})
		}
		c.lists(o.operands...)
		c.reads(o.values("--files0-from")...)
		return true
	case "tree":
		c.lists(o.operands...)
		return !o.may("-o -R")
	case "tr", "seq", "expr", "sleep", "yes", "factor", "cal", "ncal", "numfmt", "which", "whereis", "whatis", "apropos":
		return true
	case "cat", "head", "tail", "wc", "nl", "tac", "rev", "cut", "paste", "join", "comm", "cmp", "fold", "fmt", "expand", "unexpand", "column", "colrm", "od", "hexdump", "strings", "pr", "look", "tsort", "bc",
		"md5", "md5sum", "shasum", "sha1sum", "sha224sum", "sha256sum", "sha384sum", "sha512sum", "b2sum", "cksum", "sum", "zcat", "gzcat", "bzcat", "xzcat", "zipinfo", "nm", "otool", "size", "readelf", "c++filt", "pdfinfo", "afinfo", "shellcheck":
	case "less", "more":
		ok = o.only("-N -S -R -r -F -X -i -n") && !slices.ContainsFunc(o.operands, func(w word) bool { return strings.HasPrefix(w.text, "+") })
	case "bat":
		ok = !o.may("--pager --config-file --generate-config-file") && o.operand(0) != "cache"
	case "objdump":
		ok = !o.may("--plugin")
	case "file":
		ok = !parse(args, "-m -f -F -e").may("-C --compile")
	case "base64", "base32", "iconv", "shuf":
		ok = !o.may("-o --output") && (name != "base64" || o.atMost(1))
	case "sort":
		ok = !parse(args, "-k -t -S").may("-o --output --compress-program -T --temporary-directory")
	case "uniq":
		o = parse(args, "-f -s -w --skip-fields --skip-chars --check-chars")
		ok = !o.open && o.atMost(1)
	case "xxd":
		o = parse(args, "-l -s -c -g -o -n")
		ok = !o.may("-r") && o.atMost(1) && !given(args, "-ps -cols -len -seek") || len(args) == 2 && args[0].text == "-ps" && !args[1].glob && args[1].known()
	case "tee":
		for _, file := range o.operands {
			c.writes(file, o.has("-a --append"))
		}
		return true
	case "diff":
		if c.searches(o.operands...); len(o.operands) == 0 {
			return false
		}
	case "cloc", "tokei", "scc":
		ok = len(o.options) == 0 && !o.open
	case "gzip", "gunzip", "bzip2", "xz", "zstd":
		ok = o.has("-c -l -t --stdout --list --test") && o.only("-c -l -t -d -v -k -q -9 --stdout --list --test --decompress")
	case "unzip":
		ok = len(args) > 0 && in(args[0].text, "-l -t -p -v -Z -Z1 -tq -lq") && o.only("-l -t -p -v -Z -1 -q")
	case "tar":
		if len(args) > 0 && !strings.HasPrefix(args[0].text, "-") && args[0].known() {
			o = parse(append([]word{{text: "-" + args[0].text}}, args[1:]...), "")
		}
		ok = o.has("-t --list") && o.only("-t -f -v -z -j -J --list --file --verbose --gzip --exclude --wildcards") && !strings.Contains(join(args), ":")
	case "grep", "egrep", "fgrep", "zgrep", "rg", "ag":
		return c.grep(name, args)
	case "fd", "fdfind":
		o = parse(args, "-e -t -d -E --extension --type --max-depth --exclude")
		c.lists(append(o.operands, word{text: "."})...)
		for i, a := range args {
			if in(a.text, "-x -X --exec --exec-batch") {
				c.run(append(slices.Clone(args[i+1:]), word{text: tame}))
			}
		}
		return !o.may("-x -X --exec --exec-batch")
	case "jq", "yq":
		return c.jq(name, args)
	case "sed":
		return c.sed(args)
	case "awk", "nawk", "mawk":
		return c.awk(args)
	case "gofmt":
		ok = !given(args, "-w -cpuprofile")
	case "xmllint":
		ok = !o.open && !slices.ContainsFunc(args, func(a word) bool {
			return strings.HasPrefix(a.text, "-") && !in(a.text, "- --format --noout --xpath --html")
		})
	default:
		return false
	}
	if ok {
		c.reads(args...)
	}
	return ok
}

func (c *classifier) grep(name string, args []word) bool {
	valued := "-e -f -m -A -B -C -d -D --regexp --file --max-count --after-context --before-context --directories --include --exclude --exclude-dir"
	if name == "rg" {
		valued = "-e -f -m -A -B -C -g -t -T -r -j -M -d -E --regexp --file --max-count --after-context --before-context --context --glob --iglob --type --type-not --replace --max-depth --sort --color"
	}
	o := parse(args, valued)
	files := o.operands
	patterned := slices.ContainsFunc(o.options, func(opt option) bool {
		return in(opt.name, "-e -f --file --files") || abbreviates(opt.name, "--regexp")
	})
	if !patterned && len(files) > 0 && !files[0].glob && !files[0].split {
		files = files[1:]
	}
	c.reads(o.values("-f --file --exclude-from --ignore-file")...)
	for _, pattern := range o.values("--include -g --glob --iglob") {
		if !strings.HasPrefix(pattern.text, "!") {
			c.protect(c.places.Named("/"+strings.Trim(pattern.text, "*")), pattern.text)
		}
	}
	piped := len(files) == 0 && c.piped && !o.has("--files")
	if in(name, "rg ag") && !piped || o.may("-r -R -d --recursive --dereference-recursive --directories") && !in(name, "rg ag") {
		c.searches(files...)
	} else {
		c.reads(files...)
	}
	return !in(name, "rg ag zgrep") || !o.may("--pre --hostname-bin --pager")
}

func (c *classifier) jq(name string, args []word) bool {
	var files []word
	filter := false
	for i := 0; i < len(args); i++ {
		switch a := args[i]; {
		case in(a.text, "--arg --argjson") && len(args) > i+2 && !args[i+2].split:
			i += 2
		case !filter && !strings.HasPrefix(a.text, "-") && !a.glob && !a.split && !in(a.text, "e eval") && !given(args, "-f -from-file -rawfile -slurpfile"):
			if filter = true; name == "yq" && strings.Contains(a.text, "load") {
				return false
			}
		default:
			files = append(files, a)
		}
	}
	c.reads(files...)
	return name == "jq" || !parse(args, "-o -p").may("-i -s --inplace --in-place --split-exp --split-exp-file")
}
