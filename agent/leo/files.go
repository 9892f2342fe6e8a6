package leo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/leap-app/leap/agent/code/write"
	"github.com/leap-app/leap/agent/leo/envelope"
	"github.com/leap-app/leap/agent/tools"
)

// These bound what is put before a model, in bytes but for maxFiles.
const (
	maxFile        = 100_000
	maxFiles       = 32
	maxInjected    = 400_000
	maxProjectFile = 12_000
)

// A file is a text file, or the lack of one, as it was read.
type file struct {
	write.Snapshot
	path string
	text write.Text
}

// absolute completes the path of a file that is only read.
func (s Setup) absolute(path string) (string, error) {
	if rest, ok := strings.CutPrefix(path, "~/"); ok && len(s.Bounds.Homes) > 0 {
		return filepath.Join(s.Bounds.Homes[0], rest), nil
	}
	switch {
	case path == "" || len(path) > 1024:
		return "", errors.New("a path has 1 to 1,024 bytes")
	case filepath.IsAbs(path):
		return path, nil
	case s.Dir == "":
		return "", fmt.Errorf("%s is not an absolute path; give one that begins with /", path)
	}
	return filepath.Join(s.Dir, path), nil
}

// open reads a file of at most limit bytes, by write.Read or within the bounds.
func (s Setup) open(path string, limit int, read func(string) (write.Snapshot, error)) (f file, err error) {
	protected := envelope.Refuse(envelope.Safety, "%s holds credentials or is one of Leap's own files, so it is neither read nor written", path)
	target, _ := write.Resolve(path) // read reports what is wrong with it
	if filepath.IsAbs(path) && (s.Protected(path) || s.Protected(target)) {
		return f, protected
	}
	f.path = path
	switch f.Snapshot, err = read(path); {
	case errors.Is(err, write.ErrBounds):
		return f, envelope.Refuse(envelope.Safety, "%v", err)
	case err != nil:
		return f, err
	case s.Protected(f.Target):
		return file{}, protected
	case len(f.Data) > limit:
		return f, fmt.Errorf("%s has %d bytes, and at most %d are sent to a model; split it, or change it with leo_apply_edit", path, len(f.Data), limit)
	}
	if f.text, err = write.Decode(f.Data); err != nil {
		return f, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// target reads the one file that a request writes.
func (s Setup) target(r Request) (file, error) {
	limit := maxFile
	if r.Kind == literal {
		limit = write.MaxSize
	}
	f, err := s.open(r.Paths[0], limit, s.Bounds.Read)
	if err == nil && r.Kind != patch && !f.Exists() {
		err = envelope.Refuse(envelope.Safety, "%s does not exist; check the path, or create the file with code_refiner", f.path)
	}
	if err != nil {
		return f, err
	}
	return f, f.Writable()
}

// context reads the files of a request that writes none.
func (s Setup) context(r Request) (files []file, err error) {
	if len(r.Paths) > maxFiles {
		return nil, fmt.Errorf("filepaths has %d files, and the limit is %d; name those that matter most", len(r.Paths), maxFiles)
	}
	total := 0
	for _, path := range r.Paths {
		if path, err = s.absolute(path); err != nil {
			return nil, err
		}
		f, err := s.open(path, maxFile, write.Read)
		switch total += len(f.Data); {
		case err != nil:
			return nil, err
		case !f.Exists() && r.Kind != step && r.Skill != refiner:
			return nil, fmt.Errorf("%s: %w; check the path, and name a file that is yet to be made in the prompt", path, fs.ErrNotExist)
		case total > maxInjected:
			return nil, fmt.Errorf("the files have more than %d bytes in all; name those that matter most", maxInjected)
		}
		files = append(files, f)
	}
	return files, nil
}

// conventions reads the files that describe the first project among files. One that cannot be read is left out.
func (s Setup) conventions(files []file) (found []file) {
	for _, f := range files {
		root := s.Bounds.Project(filepath.Dir(f.Target))
		if root == "" {
			continue
		}
		for _, name := range write.ProjectFiles() {
			path := filepath.Join(root, name)
			// Nobody named these files, so a link among them must not bring in one from elsewhere.
			if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || slices.ContainsFunc(files, func(f file) bool { return f.Target == path }) {
				continue
			}
			if c, err := s.open(path, 10*maxFile, write.Read); err == nil && c.text.Body != "" {
				found = append(found, c)
			}
		}
		break
	}
	return found
}

// show puts a file before a model, as data.
func (f file) show(m *mask, numbered bool) string {
	if !f.Exists() {
		return f.path + " does not exist yet."
	}
	body := strings.TrimSuffix(m.hide(f.text.Body), "\n")
	if numbered {
		var out strings.Builder
		n := 1
		for line := range strings.Lines(body) {
			fmt.Fprintf(&out, "%d|%s", n, line)
			n++
			for i := 0; i < len(m.secrets) && strings.Contains(line, m.tag); i++ { // a secret may have several lines
				n += strings.Count(line, m.standIn(i)) * strings.Count(m.secrets[i], "\n")
			}
		}
		body = out.String()
	}
	return tools.AsData(f.path, body)
}
