package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/jackmordaunt/icns/v3"
	"howett.net/plist"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/resources/icon"
)

// file is part of a bundle, with its path under Contents.
type file struct {
	path    string
	mode    fs.FileMode
	content []byte
}

// pack writes a bundle at out. It is never seen half-written, and after an error an earlier one is still there.
func pack(out, infoPath string, executables []string) error {
	if out = filepath.Clean(out); filepath.Ext(out) != ".app" {
		return fmt.Errorf("%s would be replaced, so its name must end in .app", out)
	}
	files, err := contents(infoPath, executables)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(out), 0o755); err != nil {
		return err
	}
	work, err := os.MkdirTemp(filepath.Dir(out), ".pack-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	fresh, old := filepath.Join(work, "new"), filepath.Join(work, "old")
	for _, f := range files {
		path := filepath.Join(fresh, "Contents", f.path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, f.content, f.mode)); err != nil {
			return err
		}
	}
	if err := os.Rename(out, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(fresh, out); err != nil {
		_ = os.Rename(old, out) // if there was one
		return err
	}
	return nil
}

func contents(infoPath string, executables []string) ([]file, error) {
	text, err := os.ReadFile(infoPath)
	if err != nil {
		return nil, fmt.Errorf("%w; run this in the project's top folder, or give -plist", err)
	}
	var info map[string]any
	if _, err := plist.Unmarshal(text, &info); err != nil {
		return nil, fmt.Errorf("%s: %w", infoPath, err)
	}
	executable, _ := info["CFBundleExecutable"].(string)
	iconName, _ := info["CFBundleIconFile"].(string)
	if !filepath.IsLocal(executable) || !filepath.IsLocal(iconName) {
		return nil, fmt.Errorf("%s must give file names for CFBundleExecutable and CFBundleIconFile", infoPath)
	}
	info["CFBundleShortVersionString"], info["CFBundleVersion"] = api.Version, api.Version
	if text, err = plist.MarshalIndent(info, plist.XMLFormat, "\t"); err != nil {
		return nil, err
	}
	program, err := universal(executables)
	if err != nil {
		return nil, err
	}
	var picture bytes.Buffer
	if err := icns.Encode(&picture, icon.App(1024)); err != nil {
		return nil, err
	}
	return []file{
		{"Info.plist", 0o644, text},
		{"PkgInfo", 0o644, []byte("APPL????")},
		{filepath.Join("MacOS", executable), 0o755, program},
		{filepath.Join("Resources", iconName), 0o644, picture.Bytes()},
	}, nil
}
