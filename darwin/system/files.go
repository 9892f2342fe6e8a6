package system

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/leap-app/leap/darwin/cf"
	"github.com/leap-app/leap/host"
)

const fileLatency = 0.02 // seconds in which events are gathered

// stream is one watch of some folders.
type stream struct {
	folders []string
	real    []string // the same without symbolic links, as the system reports them
	emit    func(host.Event)
}

// Files implements host.Observer.
func (s *System) Files(folders []string) host.Channel {
	return host.ChannelFunc(func(ctx context.Context, emit func(host.Event)) error {
		st := &stream{folders: folders, emit: emit}
		for _, folder := range folders {
			real, err := filepath.EvalSymlinks(folder)
			if err == nil {
				_, err = os.ReadDir(real) // a folder that macOS guards would be watched in silence
			}
			if err != nil {
				return fmt.Errorf("cannot watch %s: %w; choose another folder", folder, err)
			}
			st.real = append(st.real, real)
		}
		if len(folders) == 0 {
			return nil
		}
		c, id := &s.c.Stream, uintptr(s.lastID.Add(1))
		var ref uintptr
		s.lib.With(func(sc *cf.Scope) {
			ref = c.New(0, s.streamCallback(), &streamContext{Info: id}, sc.Strings(st.real...), sinceNow, fileLatency, streamCF|streamPrompt|streamFiles)
		})
		refused := errors.New("macOS refused to watch the folders; choose others")
		if ref == 0 {
			return refused
		}
		queue := c.NewQueue("leap.files", 0)
		s.streams.Store(id, st)
		c.SetQueue(ref, queue)
		drop := func() {
			s.streams.Delete(id)
			c.Invalidate(ref)
			c.Release(ref)
			c.DropQueue(queue)
		}
		if !c.Start(ref) {
			drop()
			return refused
		}
		context.AfterFunc(ctx, func() { c.Stop(ref); drop() })
		return nil
	})
}

// filesChanged is every stream's callback.
func (s *System) filesChanged(_, id uintptr, n uint, paths cf.Ref, flags *uint32, _ uintptr) {
	found, ok := s.streams.Load(id)
	if !ok {
		return
	}
	st, names := found.(*stream), s.lib.Texts(paths)
	for i, what := range unsafe.Slice(flags, min(int(n), len(names))) {
		if what&eventsLost != 0 {
			st.emit(host.Event{Kind: host.Lost, At: time.Now(), Text: "file events were lost: they came faster than macOS could report them"})
		} else if path, ok := st.shown(names[i]); ok && what&(fileCreated|fileRenamed|fileModified) != 0 {
			if info, err := os.Stat(path); err == nil && !info.IsDir() { // a rename is reported at both ends
				st.emit(host.Event{Kind: host.FileWritten, At: time.Now(), Text: path})
			}
		}
	}
}

// shown spells a path as its folder was given. ok is false for hidden files and backups.
func (st *stream) shown(path string) (_ string, ok bool) {
	for i, real := range st.real {
		if prefix := strings.TrimSuffix(real, "/") + "/"; len(path) > len(prefix) && strings.EqualFold(path[:len(prefix)], prefix) {
			rest := path[len(prefix):]
			return filepath.Join(st.folders[i], rest), !slices.ContainsFunc(strings.Split(rest, "/"), func(part string) bool {
				return strings.HasPrefix(part, ".") || strings.HasSuffix(part, "~") || strings.Contains(part, ".sb-") // the last, while a document is saved
			})
		}
	}
	return "", false
}
