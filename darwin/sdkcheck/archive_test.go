package sdkcheck

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"debug/macho"
	"errors"
	"io"
	"os"
	"path"
	"strings"
	"testing"
)

const archive = "../../.cache/nativescript-macos-node-api-0.4.0.tgz"

// load reads the SDK's description. Without it the test fails: a skip would pass for a check.
func load(t *testing.T) *sdk {
	t.Helper()
	file, err := os.Open(archive)
	if err != nil {
		t.Fatalf("the SDK metadata is missing; run `make setup`: %v", err)
	}
	defer file.Close()
	s, err := unpack(file)
	if err != nil {
		t.Fatalf("cannot read %s; delete it and run `make setup`: %v", archive, err)
	}
	return s
}

func unpack(file io.Reader) (*sdk, error) {
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	var section []byte
	declarations := map[string]string{}
	for entries := tar.NewReader(unzipped); ; {
		entry, err := entries.Next()
		if err == io.EOF {
			break
		} else if err != nil {
			return nil, err
		}
		library, types := strings.HasSuffix(entry.Name, "/Versions/0.1.0/NativeScript"), path.Dir(entry.Name) == "package/types"
		if !library && !types {
			continue
		}
		content, err := io.ReadAll(entries)
		if err != nil {
			return nil, err
		}
		if types {
			noteDeclarations(declarations, content)
		} else if section, err = metadataSection(content); err != nil {
			return nil, err
		}
	}
	s, err := decode(section)
	if err != nil {
		return nil, err
	}
	s.declarations = declarations
	return s, nil
}

func metadataSection(library []byte) ([]byte, error) {
	file, err := macho.NewFile(bytes.NewReader(library))
	if err != nil {
		return nil, err
	}
	section := file.Section("__objc_metadata")
	if section == nil {
		return nil, errors.New("the library has no __objc_metadata section")
	}
	return section.Data()
}

// noteDeclarations keeps what follows the "(" of each function that mentions an
// enumeration. Only the TypeScript tells one from a 64-bit integer.
func noteDeclarations(into map[string]string, typescript []byte) {
	for line := range bytes.Lines(typescript) {
		if rest, ok := bytes.CutPrefix(line, []byte("declare function ")); ok && bytes.Contains(rest, []byte("interop.Enum<")) {
			name, rest, _ := strings.Cut(string(rest), "(")
			into[name] = rest
		}
	}
}

// declaredEnums returns the name of the enumeration, or "", for each parameter
// of a declaration from noteDeclarations and then for its result.
func declaredEnums(declaration string) (names []string) {
	note := func(part string) {
		_, kind, _ := strings.Cut(part, ": ")
		name, ok := strings.CutPrefix(kind, "interop.Enum<typeof ")
		if name, _, _ = strings.Cut(name, ">"); !ok {
			name = ""
		}
		names = append(names, name)
	}
	depth, start := 0, 0
	for i, c := range declaration {
		switch {
		case c == '(':
			depth++
		case c == ')' && depth > 0:
			depth--
		case c == ',' && depth == 0:
			note(declaration[start:i])
			start = i + 1
		case c == ')':
			if i > 0 {
				note(declaration[start:i])
			}
			note(declaration[i:])
			return names
		}
	}
	return nil
}
