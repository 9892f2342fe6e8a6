package skill

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// maxArchive is the most bytes of a zip file that Import opens.
const maxArchive = 16 << 20

// Export writes a skill as an Agent Skill to a new folder or, if dest ends in .zip, a new
// zip file. That format wants a folder and its skill to have one name, so SKILL.md takes
// the folder's if it can. Import gives the skill its own name back.
func (s *Skill) Export(dest string) error {
	files, err := s.Files()
	if err != nil {
		return err
	}
	folder := filepath.Base(dest)
	if AgentName(folder) != folder {
		folder = AgentName(s.Name)
	}
	if files[proseFile], err = s.portable(folder); err != nil {
		return err
	} else if len(files[proseFile]) > MaxFile {
		return tooLarge(proseFile)
	}
	if entries, err := os.ReadDir(dest); err == nil && len(entries) == 0 {
		_ = os.Remove(dest) // an empty folder is as good as none
	}
	if _, err := os.Lstat(dest); err == nil {
		return fmt.Errorf("%s already exists; remove it or choose another path with -o", dest)
	}
	if err := os.MkdirAll(filepath.Dir(dest), 0o755); err != nil {
		return err
	}
	if !strings.EqualFold(filepath.Ext(dest), ".zip") {
		return files.install(dest)
	}
	var b bytes.Buffer
	zw := zip.NewWriter(&b)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		w, err := zw.Create(folder + "/" + name)
		if err == nil {
			_, err = w.Write(files[name])
		}
		if err != nil {
			return err
		}
	}
	if err := zw.Close(); err != nil {
		return err
	}
	if err := writeSynced(dest, b.Bytes()); err != nil {
		return errors.Join(err, os.Remove(dest))
	}
	return nil
}

// Import reads a skill from a folder, one of the files in it, or a zip file.
func Import(src string) (*Skill, error) {
	s, err := unpack(src)
	if err != nil || s.Prose == "" {
		return s, err
	}
	return s.restored()
}

func unpack(src string) (*Skill, error) {
	info, err := os.Stat(src)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return Load(src)
	case slices.Contains([]string{stepsFile, proseFile, evidenceFile}, filepath.Base(src)):
		return Load(filepath.Dir(src))
	case !info.Mode().IsRegular() || info.Size() > maxArchive:
		return nil, fmt.Errorf("it is not a file of at most %d MiB", maxArchive>>20)
	}
	zr, err := zip.OpenReader(src)
	if err != nil {
		return nil, errors.New("it is neither a skill's folder nor a zip file of one; make one with `leap skills export`")
	}
	defer zr.Close()
	files := Files{}
	for _, f := range zr.File {
		name := path.Base(strings.ReplaceAll(f.Name, `\`, "/"))
		if name != stepsFile && name != evidenceFile && name != proseFile {
			continue
		}
		if _, twice := files[name]; twice {
			return nil, errors.New("it holds more than one skill; unpack it and import each folder")
		}
		r, err := f.Open()
		if err != nil {
			return nil, err
		}
		files[name], err = readLimited(r, name)
		if r.Close(); err != nil {
			return nil, err
		}
	}
	return files.Parse()
}
