package code

import (
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/leap-app/leap/agent/code/write"
)

// A symbol is something that a file declares.
type symbol struct {
	name string
	// owner is the type or class of a member.
	owner string
	// line and end count from 1. end is 0 if it is not known.
	line, end int
	text      string
	nested    bool // it is not at the file's top level
	data      bool // it is a field, variable or constant
}

// language names a file's language by its extension, or returns "".
func language(path string) string {
	const table = " .go=Go .py=Python .pyi=Python .js=JavaScript .jsx=JavaScript .mjs=JavaScript .cjs=JavaScript .ts=TypeScript .tsx=TypeScript .mts=TypeScript" +
		" .vue=Vue .svelte=Svelte .rs=Rust .c=C .h=C .cc=C++ .cpp=C++ .cxx=C++ .hpp=C++ .m=Objective-C .mm=Objective-C .swift=Swift .java=Java .kt=Kotlin" +
		" .scala=Scala .cs=C# .dart=Dart .rb=Ruby .php=PHP .lua=Lua .pl=Perl .ex=Elixir .exs=Elixir .zig=Zig .sh=Shell .bash=Shell .zsh=Shell .s=Assembly" +
		" .sql=SQL .proto=Protobuf .md=Markdown .html=HTML .css=CSS .scss=CSS .json=JSON .yaml=YAML .yml=YAML .toml=TOML "
	_, rest, _ := strings.Cut(table, " "+strings.ToLower(filepath.Ext(path))+"=")
	name, _, _ := strings.Cut(rest, " ")
	return name
}

// shapes returns patterns of the lines that declare something in a language. The first group of each is the name.
func shapes(language string) []string {
	const (
		name      = `([\pL_$][\pL\pN_$]*)`
		modifiers = `^\s*(?:(?:@\w+|export|default|declare|pub(?:\([^)]*\))?|public|private|protected|internal|fileprivate|open|static|final|abstract|sealed|partial|data|case|override|mutating|suspend|inline|async|unsafe|const|local|typedef|extern(?: "C")?)\s+)*`
		keyword   = modifiers + `(?:class func|enum class|function\*?|func|fn|fun|defp?|defmodule|sub|class|struct|enum|union|interface|trait|protocol|extension|actor|object|record|module|mod|namespace|type|typealias|macro_rules!)\s+(?:self\.)?` + name
		typed     = `[\w:<>\[\],.?*&]+(?: [\w:<>\[\],.?*&]+)* [*&]*(?:\w+::)*` + name + `\s*\([^;]*$`
	)
	switch language {
	case "Python":
		return []string{`^\s*(?:async\s+)?(?:def|class)\s+` + name, `^([A-Z][A-Z0-9_]*)\s*(?::[^=]+)?=[^=]`}
	case "JavaScript", "TypeScript", "Vue", "Svelte":
		return []string{keyword, `^(?:export\s+)?(?:const|let|var)\s+` + name, modifiers + `(?:[gs]et\s+)?` + name + `(?:<[^>]*>)?\([^()'"]*\)\s*(?::[^=;]+)?\{\s*$`}
	case "Rust":
		return []string{keyword, `^\s*(?:pub(?:\([^)]*\))?\s+)?(?:const|static)\s+(?:mut\s+)?` + name, `^impl(?:<[^>]*>)?\s+(?:.*\sfor\s+)?` + name}
	case "C", "C++", "Objective-C":
		return []string{keyword + `\s*(?:[:{].*)?$`, `^#\s*define\s+` + name, `^` + typed, `^` + name + `\([^;]*$`, `^(?:typedef\s.*[\s*]|\}\s*)` + name + `;`,
			`^@(?:interface|implementation|protocol)\s+` + name, `^[-+]\s*\([^)]*\)\s*` + name}
	case "Java", "C#", "Dart":
		return []string{keyword, `^\s*` + typed}
	case "Swift", "Kotlin", "Scala", "Ruby", "PHP", "Lua", "Perl", "Elixir", "Zig":
		return []string{keyword}
	case "Shell":
		return []string{`^\s*function\s+([\w:-]+)`, `^\s*([\w:-]+)\s*\(\)`}
	case "SQL":
		return []string{`(?i)^\s*create\s+(?:\w+\s+){0,2}?(?:table|view|index|function|trigger)\s+(?:if not exists\s+)?"?([\w.]+)`}
	case "Protobuf":
		return []string{`^\s*(?:message|enum|service|rpc)\s+` + name}
	case "Markdown":
		return []string{`^#{1,6}\s+(.+)`}
	}
	return nil
}

// An outliner finds symbols, and compiles each language's patterns once. It is safe for concurrent use.
type outliner struct{ compiled sync.Map }

// outlined reports whether symbols can be found in such a file.
func outlined(path string) bool { return language(path) == "Go" || shapes(language(path)) != nil }

func (o *outliner) symbols(path, body string) (all []symbol) {
	lang := language(path)
	if lang == "Go" {
		return goSymbols(body)
	}
	compile, _ := o.compiled.LoadOrStore(lang, sync.OnceValue(func() (patterns []*regexp.Regexp) {
		for _, shape := range shapes(lang) {
			patterns = append(patterns, regexp.MustCompile(shape))
		}
		return patterns
	}))
	patterns := compile.(func() []*regexp.Regexp)()
	statements := strings.Fields("if else for foreach while switch catch return new throw await yield using lock function")
	fence, fenced, owner := "", false, ""
	if lang == "Markdown" {
		fence = "```"
	} else if lang == "Python" {
		fence = `"""`
	}
	for i, line := range write.Lines(body) {
		text, inside := strings.TrimSpace(line), fenced
		if fence != "" && strings.Count(line, fence)%2 == 1 {
			fenced = !fenced
		}
		first, _, _ := strings.Cut(text, " ")
		if inside || text == "" || len(line) > 500 || first == "*" || first != "function" && slices.Contains(statements, first) {
			continue
		}
		for _, p := range patterns {
			if m := p.FindStringSubmatch(line); m != nil && !slices.Contains(statements, m[1]) {
				s := symbol{name: m[1], line: i + 1, text: strings.TrimRight(text, " {:"), nested: line[0] == ' ' || line[0] == '\t'}
				if s.nested {
					s.owner = owner
				} else {
					owner = s.name
				}
				all = append(all, s)
				break
			}
		}
	}
	return all
}

// goSymbols parses as much of a Go file as can be.
func goSymbols(body string) (all []symbol) {
	fset := token.NewFileSet()
	parsed, _ := parser.ParseFile(fset, "", body, parser.SkipObjectResolution)
	line := func(p token.Pos) int { return fset.PositionFor(p, false).Line } // whatever //line says
	source := func(from, to token.Pos) string {
		f := fset.File(from)
		return body[f.Offset(from):max(f.Offset(from), f.Offset(to))]
	}
	add := func(s symbol, name *ast.Ident, node ast.Node) {
		if s.name, s.line, s.end = name.Name, line(name.Pos()), line(node.End()); s.name != "_" {
			first, _, _ := strings.Cut(source(node.Pos(), node.End()), "\n")
			if f, ok := node.(*ast.FuncDecl); ok {
				first = source(f.Pos(), f.Type.End())
			}
			s.text = strings.TrimRight(strings.Join(strings.Fields(s.text+" "+first), " "), " {")
			all = append(all, s)
		}
	}
	for _, decl := range parsed.Decls {
		switch d := decl.(type) {
		case *ast.FuncDecl:
			var s symbol
			if d.Recv != nil && len(d.Recv.List) > 0 {
				receiver := d.Recv.List[0].Type
				s.owner, _, _ = strings.Cut(strings.Trim(source(receiver.Pos(), receiver.End()), "*() "), "[")
			}
			add(s, d.Name, d)
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				switch s := spec.(type) {
				case *ast.ValueSpec:
					for _, name := range s.Names {
						add(symbol{text: d.Tok.String(), data: true}, name, s)
					}
				case *ast.TypeSpec:
					add(symbol{text: "type"}, s.Name, s)
					for _, member := range members(s.Type) {
						_, method := member.Type.(*ast.FuncType)
						for _, name := range member.Names {
							add(symbol{owner: s.Name.Name, nested: true, data: !method}, name, member)
						}
					}
				}
			}
		}
	}
	return all
}

func members(t ast.Expr) []*ast.Field {
	switch t := t.(type) {
	case *ast.StructType:
		return t.Fields.List
	case *ast.InterfaceType:
		return t.Methods.List
	}
	return nil
}

// goUses returns the lines, from 1, on which name is an identifier, and so in no comment or string.
func goUses(body, name string) (lines []int) {
	f := token.NewFileSet().AddFile("", -1, len(body))
	var s scanner.Scanner
	s.Init(f, []byte(body), nil, 0)
	for pos, kind, text := s.Scan(); kind != token.EOF; pos, kind, text = s.Scan() {
		if kind == token.IDENT && text == name {
			lines = append(lines, f.PositionFor(pos, false).Line)
		}
	}
	return slices.Compact(lines)
}
