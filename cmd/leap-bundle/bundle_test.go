package main

import (
	"bytes"
	"debug/macho"
	"encoding/binary"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/jackmordaunt/icns/v3"
	"howett.net/plist"

	"github.com/leap-app/leap/app/api"
)

const rootInfo = "../../Info.plist"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// thin writes the least that passes for an executable, at a length that is no multiple of a page.
func thin(t *testing.T, cpu macho.Cpu, subtype uint32) string {
	t.Helper()
	header := macho.FileHeader{Magic: macho.Magic64, Cpu: cpu, SubCpu: subtype, Type: macho.TypeExec}
	content := append(must(binary.Append(nil, binary.LittleEndian, header)), bytes.Repeat([]byte(cpu.String()), 2500)...)
	path := filepath.Join(t.TempDir(), cpu.String())
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func listing(dir string) (paths []string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	})
	return paths
}

func TestUniversalReadsBack(t *testing.T) {
	paths := []string{thin(t, macho.CpuAmd64, 3), thin(t, macho.CpuArm64, 0)}
	joined := must(universal(paths))
	fat := must(macho.NewFatFile(bytes.NewReader(joined)))
	if len(fat.Arches) != len(paths) {
		t.Fatalf("it has %d architectures", len(fat.Arches))
	}
	for i, arch := range fat.Arches {
		if h := arch.FatArchHeader; h.Cpu != arch.File.Cpu || h.SubCpu != arch.File.SubCpu || h.Align != 14 || h.Offset%16384 != 0 {
			t.Errorf("%+v does not describe %+v on a page boundary", h, arch.File.FileHeader)
		}
		if !bytes.Equal(joined[arch.Offset:][:arch.Size], must(os.ReadFile(paths[i]))) {
			t.Errorf("the bytes of %s changed", paths[i])
		}
	}
}

func TestPackReplacesTheBundle(t *testing.T) {
	dist := t.TempDir()
	out := filepath.Join(dist, "Leap.app")
	if err := os.CopyFS(out, os.DirFS("testdata/fakes")); err != nil {
		t.Fatal(err)
	}
	if err := pack(out, rootInfo, []string{thin(t, macho.CpuArm64, 0)}); err != nil {
		t.Fatal(err)
	}
	want := []string{"Leap.app/Contents/Info.plist", "Leap.app/Contents/MacOS/leap", "Leap.app/Contents/PkgInfo", "Leap.app/Contents/Resources/Leap.icns"}
	if got := listing(dist); !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
	if mode := must(os.Stat(filepath.Join(dist, want[1]))).Mode(); mode&0o100 == 0 {
		t.Errorf("the executable's mode is %v", mode)
	}
	if size := must(icns.Decode(bytes.NewReader(must(os.ReadFile(filepath.Join(dist, want[3])))))).Bounds().Dx(); size != 1024 {
		t.Errorf("the largest icon is %d wide", size)
	}
	var info map[string]any
	must(plist.Unmarshal(must(os.ReadFile(filepath.Join(dist, want[0]))), &info))
	info["schemes"] = info["CFBundleURLTypes"].([]any)[0].(map[string]any)["CFBundleURLSchemes"]
	for key, want := range map[string]any{
		"CFBundleIdentifier": "app.leap.Leap", "CFBundleShortVersionString": api.Version, "CFBundleVersion": api.Version,
		"LSMinimumSystemVersion": "14.0", "LSUIElement": true, "LSBackgroundOnly": nil, "schemes": []any{"leap"},
	} {
		if !reflect.DeepEqual(info[key], want) {
			t.Errorf("%s is %v, want %v", key, info[key], want)
		}
	}
}

func TestAFailureLeavesTheOldBundle(t *testing.T) {
	arm := thin(t, macho.CpuArm64, 0)
	for want, c := range map[string]struct {
		name, info  string
		executables []string
	}{
		"not a macOS executable": {"Leap.app", rootInfo, []string{arm, rootInfo}},
		"the same architecture":  {"Leap.app", rootInfo, []string{arm, arm}},
		"give -plist":            {"Leap.app", "absent.plist", []string{arm}},
		"CFBundleExecutable":     {"Leap.app", "../../resources/Leap.entitlements", []string{arm}},
		"must end in .app":       {"Documents", rootInfo, []string{arm}},
	} {
		dist := t.TempDir()
		if err := os.CopyFS(filepath.Join(dist, c.name), os.DirFS("testdata/fakes")); err != nil {
			t.Fatal(err)
		}
		before := listing(dist)
		if err := pack(filepath.Join(dist, c.name), c.info, c.executables); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if after := listing(dist); !slices.Equal(after, before) {
			t.Errorf("after %q there is %q", want, after)
		}
	}
}

// The hardened runtime keeps other code from borrowing Leap's permissions, and each exception weakens it.
func TestEntitlementsMakeNoException(t *testing.T) {
	var entitlements map[string]any
	must(plist.Unmarshal(must(os.ReadFile("../../resources/Leap.entitlements")), &entitlements))
	for key := range entitlements {
		if strings.HasPrefix(key, "com.apple.security.cs.") || key == "com.apple.security.get-task-allow" {
			t.Errorf("%s is granted", key)
		}
	}
}
