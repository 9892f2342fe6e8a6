package shell

import (
	"slices"
	"strings"
)

// query reports whether a command only asks a tool or the system something.
func (c *classifier) query(name string, args []word) bool {
	if name == "git" {
		return c.git(args)
	}
	if !asksSystem(name, args) && !asksMac(name, args) && !asksTool(name, args) && !asksService(name, args) {
		return false
	}
	for _, a := range args {
		if strings.Contains(a.text, "{") { // a template
			continue
		}
		if in(name, "plutil plistbuddy defaults python openssl date go") {
			c.reads(a)
		} else {
			c.names(a)
		}
	}
	return true
}

func asksSystem(name string, args []word) bool {
	o := parse(args, "")
	sub := o.operand(0)
	switch name {
	case "uname", "whoami", "id", "groups", "who", "w", "users", "last", "logname", "tty", "uptime", "nproc", "free", "vmstat", "iostat", "lscpu", "lsblk", "lsusb", "lspci", "lsmod", "lsb_release", "findmnt",
		"locale", "getconf", "pgrep", "pidof", "pstree", "netstat", "top", "uuidgen", "locate", "dpkg-query", "fc-list", "tput", "clear", "pkg-config":
		return true
	case "lsof":
		return !strings.Contains(join(args), "-D")
	case "ps": // e and -E show the environments of other processes
		return !o.may("-E") && (strings.HasPrefix(first(args), "-") || !strings.Contains(first(args), "e"))
	case "getent":
		return !o.open && !strings.HasSuffix(sub, "shadow")
	case "date":
		o = parse(args, "-d -r -f -v -I --date --reference")
		return !o.may("-s --set") && (o.has("-j") || !slices.ContainsFunc(o.operands, func(w word) bool { return !strings.HasPrefix(w.text, "+") }))
	case "hostname":
		return sub == "" && o.only("-f -s -d -i -I -A --fqdn --short")
	case "sysctl":
		return o.only("-a -n -e -h -N -A") && !strings.Contains(join(args), "=")
	case "mount":
		return len(args) == 0
	case "ss":
		return !o.may("-K -D --kill --diag")
	case "dmesg":
		return o.only("-T -H -k -x -l --level --ctime")
	case "ifconfig":
		return o.atMost(1) && o.only("-a -l -v")
	case "ip":
		return !given(args, "-b -batch -force") && !strings.Contains(join(args), "-ba") && in(sub, "a addr address r route l link n neigh rule") && (len(o.operands) == 1 || in(o.operand(1), "show list get"))
	case "arp":
		return o.has("-a") && o.only("-a -n")
	case "route":
		return o.only("-n") && (sub == "" || sub == "get")
	case "dig", "host", "nslookup", "whois", "ping", "traceroute":
		return !o.may("-f") && !slices.ContainsFunc(args, func(w word) bool { return !w.known() || w.glob })
	case "man":
		return o.only("-k -f -w -a")
	case "crontab":
		return join(args) == "-l"
	case "systemctl":
		o = parse(args, "-t -p -n --type --state --property")
		return !o.may("-H --host") && (len(o.operands) == 0 || in(o.operand(0), "status show cat is-active is-enabled is-failed") || strings.HasPrefix(o.operand(0), "list-"))
	case "journalctl":
		return parse(args, "-u -n -p -o -t -g -S -U --since --until").only("-u -n -p -o -t -g -S -U -b -e -x -f -k -r -q -1 --unit --lines --since --until --no-pager --user --boot --follow --grep --output --priority --disk-usage --list-boots")
	case "timedatectl", "hostnamectl":
		return len(args) == 0 || join(args) == "status"
	case "apt", "apt-cache":
		return in(sub, "list show search policy depends rdepends madison") && o.only("-a --installed --upgradable --names-only")
	case "dpkg":
		return len(o.options) > 0 && o.only("-l -L -s -S --list --listfiles --status --search --print-architecture --get-selections")
	case "rpm":
		return strings.HasPrefix(first(args), "-q") && o.only("-q -a -i -l -f") && !strings.Contains(join(args), "%")
	case "nvidia-smi":
		return o.only("-L -q --query-gpu --format") && sub == ""
	}
	return false
}

func asksMac(name string, args []word) bool {
	o, head := parse(args, ""), first(args)
	if o.open {
		return name == "mdfind"
	}
	// flags reports whether every argument that looks like an option is in a list.
	flags := func(list string) bool {
		return !slices.ContainsFunc(args, func(a word) bool { return strings.HasPrefix(a.text, "-") && a.text != "-" && !in(a.text, list) })
	}
	switch name {
	case "sw_vers", "mdfind", "system_profiler", "vm_stat", "ioreg", "kextstat", "hostinfo", "machine":
		return true
	case "memory_pressure":
		return len(args) == 0
	case "defaults":
		if head == "-currentHost" {
			head = first(args[1:])
		}
		return in(head, "read read-type domains find")
	case "diskutil":
		return in(head, "list info") || in(head, "apfs cs") && in(o.operand(1), "list listSnapshots")
	case "plutil":
		return in(head, "-p -lint") && flags("-p -lint -s") || in(head, "-convert -extract") && flags("-convert -extract -o -r") && strings.Contains(join(args)+" ", " -o - ") && strings.Count(join(args), " -o ") == 1
	case "plistbuddy":
		return len(args) == 3 && head == "-c" && strings.HasPrefix(strings.ToLower(args[1].text), "print") && !strings.Contains(args[1].text, "\n")
	case "pmset":
		return head == "-g"
	case "launchctl":
		return in(head, "list print print-disabled version")
	case "codesign":
		return o.has("-d -v --display --verify") && o.only("-d -v --display --verify --verbose --deep --strict --entitlements --xml") && (!o.has("--entitlements") || in(o.operand(0), "- :-"))
	case "spctl":
		return o.has("-a --assess --status") && o.only("-a -v -t --assess --status --verbose --type")
	case "csrutil", "fdesetup":
		return join(args) == "status"
	case "xattr":
		return o.only("-l -p -r -x -v -s")
	case "xcode-select":
		return len(args) == 1 && in(head, "-p --print-path -v --version")
	case "xcrun":
		return in(head, "--find -f") && len(args) == 2 || strings.HasPrefix(join(args), "simctl list") ||
			len(args) > 0 && strings.HasPrefix(args[len(args)-1].text, "--show-sdk-") && (len(args) == 1 || len(args) == 3 && head == "--sdk")
	case "xcodebuild":
		return given(args, "-list -showsdks -version") && flags("-list -showsdks -version -json -project -workspace") && len(o.operands) <= 1 && (len(o.operands) == 0 || given(args, "-project -workspace"))
	case "lipo":
		return in(head, "-info -archs -detailed_info") && flags("-info -archs -detailed_info")
	case "sips":
		return in(head, "-g --getProperty") && flags("-g --getProperty")
	case "scutil":
		return in(head, "--get --dns --proxy --nwi") && len(args) <= 2
	case "networksetup", "systemsetup":
		return (strings.HasPrefix(head, "-get") || strings.HasPrefix(head, "-list")) && flags(head)
	case "ipconfig":
		return strings.HasPrefix(head, "get")
	case "tmutil":
		return in(head, "status listbackups latestbackup destinationinfo listlocalsnapshots isexcluded")
	case "pkgutil":
		return in(head, "--pkgs --pkg-info --files --file-info --check-signature") && flags(head)
	case "softwareupdate":
		return len(args) == 1 && in(head, "-l --list --history")
	case "mdutil":
		return head == "-s" && flags("-s -a")
	case "nvram":
		return join(args) == "-p"
	case "hdiutil":
		return in(head, "info imageinfo")
	case "log":
		return in(head, "show stream")
	case "dscl":
		return head == "." && in(first(args[1:]), "-read -list read list")
	case "java_home":
		return flags("-V -v")
	}
	return false
}

// asksTool knows the queries of compilers and package managers.
func asksTool(name string, args []word) bool {
	o := parse(args, "")
	if o.open {
		return false
	}
	sub, next := first(args), first(after(args, 1))
	switch name {
	case "go":
		return !given(args, "-w -u -toolexec -vettool -exec -mod -modfile -overlay -fix -http -ldflags -gcflags -compiler -pkgdir -debug-trace -debug-actiongraph -debug-runtime-trace -export -cpuprofile -memprofile -trace") &&
			(in(sub, "version env list doc help vet") || sub == "mod" && in(next, "graph why verify") || join(args) == "tool dist list") || sub == "list" && given(args, "-m") && o.only("-m -u")
	case "npm", "pnpm", "yarn":
		return !o.may("--cache --logs-dir --userconfig --globalconfig --git --registry --fix") && (in(sub, "ls list ll outdated root prefix why explain") || in(sub, "view info show search") && (name != "yarn" || sub == "info") && !strings.ContainsAny(join(args), ":+") ||
			sub == "audit" && len(o.operands) == 1 || in(sub, "config pkg") && in(next, "get list ls") && !strings.Contains(join(args), "auth") || len(args) == 1 && sub == "run" && name == "npm")
	case "pip":
		return !o.may("--log --log-file --python --cache-dir") && (in(sub, "list show freeze check inspect") || in(sub+":"+next, "config:list config:get cache:dir cache:info index:versions"))
	case "python":
		return sub == "-m" && (next == "pip" && (asksTool("pip", args[2:]) || join(args[2:]) == "--version") || next == "json.tool" && parse(args[2:], "--indent").atMost(1))
	case "uv":
		return !o.may("-p --python") && (sub == "pip" && in(next, "list show freeze tree check") || in(sub, "python tool") && next == "list")
	case "poetry", "conda", "pipx", "gem", "bundle", "composer":
		return o.only("-n --json --tree --outdated --local --envs --name") && (in(sub, "list show info outdated search") || sub == "env" && (next == "" || in(next, "list info")))
	case "pyenv", "rbenv", "nvm", "asdf":
		return in(sub, "versions version which ls list current")
	case "cargo":
		return in(sub, "tree metadata version search pkgid locate-project --list") && !o.may("--config -Z")
	case "rustup":
		return sub == "show" || in(sub, "toolchain target component") && next == "list"
	case "brew":
		return !o.may("--github") && !strings.Contains(join(args), ".rb") && !strings.Contains(join(args), "/") &&
			(in(sub, "list ls info search outdated deps uses leaves desc config doctor --prefix --cellar --repository --cache") || sub == "services" && in(next, "list info") || len(args) == 1 && in(sub, "tap services"))
	case "openssl":
		return sub == "version" || sub == "x509" && given(args, "-noout") && !slices.ContainsFunc(args, func(a word) bool {
			return strings.HasPrefix(a.text, "-") && !in(a.text, "-in -noout -text -dates -subject -issuer -enddate -fingerprint -inform -sha256")
		})
	}
	return false
}

// asksService knows the queries of containers, clusters and forges.
func asksService(name string, args []word) bool {
	switch name {
	case "docker", "podman":
		o, sub, next := parse(args, ""), first(args), first(after(args, 1))
		if sub == "compose" {
			return asksService("docker-compose", args[1:])
		}
		return !o.open && (in(sub, "ps images info version inspect logs top stats port history diff search") ||
			in(sub, "image container volume network context system buildx") && in(next, "ls list inspect logs history df info show top"))
	case "docker-compose":
		o, rest := leading(args, "-f -p --file --project-name")
		return o.only("-f -p --file --project-name") && in(first(rest), "ps ls logs images top version config") && !parse(rest, "").may("-o --output")
	case "kubectl", "helm":
		o := parse(args, "-n -o -l -c --namespace --context --output --selector --container")
		sub, next := o.operand(0), o.operand(1)
		if _, rest := leading(args, "-n --namespace --context"); first(rest) != sub || o.may("--kubeconfig --raw --flatten --server -s --output-directory --profile --profile-output --cache-dir --log-file") ||
			strings.Contains(strings.ToLower(join(args)), "secret") || strings.Contains(join(args), "-file") {
			return false
		}
		if lead, _ := leading(args, "-n --namespace --context"); !lead.only("-n --namespace --context") {
			return false
		}
		if name == "helm" {
			return in(sub, "list ls status history search version") || sub == "repo" && next == "list"
		}
		return in(sub, "get describe logs top explain version api-resources api-versions cluster-info events") ||
			in(sub+":"+next, "config:view config:current-context config:get-contexts config:get-clusters rollout:status rollout:history auth:can-i auth:whoami")
	case "gh":
		sub, next := first(args), first(after(args, 1))
		return !parse(args, "").may("-w --web --show-token") && (in(sub, "pr issue repo run release workflow label") && in(next, "list view status diff checks") || sub == "search" || join(args) == "auth status")
	case "terraform":
		return join(args) == "providers" || join(args) == "state list" || join(args) == "workspace list" || join(args) == "workspace show"
	case "tmux":
		return len(args) == 1 && in(first(args), "ls list-sessions list-windows")
	}
	return false
}
