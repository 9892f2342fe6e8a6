package sdkcheck

import (
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/leap-app/leap/darwin/objc"
)

const darwinPath = "github.com/leap-app/leap/darwin"

// source is the Go code of a tree, for every system and without its tests.
type source struct {
	fset  *token.FileSet
	files map[string]*ast.File // by path
}

// declared is a constant in a sdk.go.
type declared struct {
	where, comment string
	value          constant.Value
}

func parse(tree fs.FS) (source, error) {
	src := source{token.NewFileSet(), map[string]*ast.File{}}
	return src, fs.WalkDir(tree, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		text, err := fs.ReadFile(tree, name)
		if err == nil {
			src.files[name], err = parser.ParseFile(src.fset, name, text, parser.ParseComments|parser.SkipObjectResolution)
		}
		return err
	})
}

func (src source) paths() []string { return slices.Sorted(maps.Keys(src.files)) }

// unlisted returns an error for each tag that the tables, listed by folder, do not cover.
func (src source) unlisted(tables map[string][]any) (errs []error) {
	for _, name := range src.paths() {
		covered := map[string]int{}
		for _, table := range tables[path.Dir(name)] {
			for _, b := range objc.Describe(table) {
				covered[b.Name]++
			}
		}
		for node := range ast.Preorder(src.files[name]) {
			bound := boundName(node)
			if bound == "" {
				continue
			}
			if covered[bound]--; path.Base(name) != "sdk.go" {
				errs = append(errs, fmt.Errorf("%v: move the binding of %s to a sdk.go", src.fset.Position(node.Pos()), bound))
			} else if covered[bound] < 0 {
				errs = append(errs, fmt.Errorf("%v: %s is in no listed table; add its table to Tables, and the package to sdk_test.go", src.fset.Position(node.Pos()), bound))
			}
		}
	}
	return errs
}

// boundName returns the name in a field's binding tag, or "".
func boundName(node ast.Node) string {
	field, ok := node.(*ast.Field)
	if !ok || field.Tag == nil {
		return ""
	}
	text, _ := strconv.Unquote(field.Tag.Value)
	tag := reflect.StructTag(text)
	name, _, _ := strings.Cut(tag.Get("c")+tag.Get("objc")+tag.Get("data"), ",")
	return strings.TrimLeft(name, "+&")
}

// constants lists the constants of every sdk.go.
func (src source) constants() (all []declared) {
	for _, name := range src.paths() {
		if path.Base(name) != "sdk.go" {
			continue
		}
		info := &types.Info{Defs: map[*ast.Ident]types.Object{}}
		src.typeCheck(path.Dir(name), info)
		for node := range ast.Preorder(src.files[name]) {
			decl, ok := node.(*ast.GenDecl)
			if !ok || decl.Tok != token.CONST {
				continue
			}
			for _, spec := range decl.Specs {
				spec := spec.(*ast.ValueSpec)
				for _, id := range spec.Names {
					c := declared{fmt.Sprintf("%v: %s", src.fset.Position(id.Pos()), id.Name), strings.TrimSpace(spec.Comment.Text()), constant.MakeUnknown()}
					if object, ok := info.Defs[id].(*types.Const); ok {
						c.value = object.Val()
					}
					all = append(all, c)
				}
			}
		}
	}
	return all
}

// typeCheck works out a package's constants. It ignores errors, of which mixing
// the files of two systems and leaving out most imports cause many.
func (src source) typeCheck(dir string, info *types.Info) *types.Package {
	var files []*ast.File
	for _, name := range src.paths() {
		if path.Dir(name) == dir {
			files = append(files, src.files[name])
		}
	}
	config := types.Config{Importer: src, IgnoreFuncBodies: true, Error: func(error) {}}
	pkg, _ := config.Check(path.Join(darwinPath, dir), src.fset, files, info)
	return pkg
}

// Import provides only the packages that a constant is likely to draw on.
func (src source) Import(name string) (*types.Package, error) {
	if dir, ok := strings.CutPrefix(name, darwinPath+"/"); ok {
		return src.typeCheck(dir, nil), nil
	}
	if name == "math" {
		return importer.ForCompiler(src.fset, "source", nil).Import(name)
	}
	return nil, errors.ErrUnsupported
}
