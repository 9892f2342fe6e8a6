//go:build linux

package linux

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/leap-app/leap/host"
)

// maxFolders bounds the inotify watches, of which each sub-folder takes one.
const maxFolders = 2000

// Files implements host.Observer.
func (h *Host) Files(folders []string) host.Channel {
	return host.ChannelFunc(func(ctx context.Context, emit func(host.Event)) error {
		w, err := fsnotify.NewWatcher()
		if err != nil {
			return fmt.Errorf("cannot watch files: %w", err)
		}
		context.AfterFunc(ctx, func() { w.Close() })
		for _, folder := range folders {
			if err := watchTree(w, folder); err != nil {
				return fmt.Errorf("cannot watch %s: %w; choose another folder", folder, err)
			}
		}
		go func() {
			for {
				select {
				case ev, ok := <-w.Events:
					if !ok {
						return
					}
					info, err := os.Stat(ev.Name)
					switch {
					case err != nil || !ev.Has(fsnotify.Create) && !ev.Has(fsnotify.Write) || hidden(ev.Name):
					case info.IsDir():
						_ = watchTree(w, ev.Name) // it may be gone again
					default:
						emit(host.Event{Kind: host.FileWritten, At: time.Now(), Text: ev.Name})
					}
				case err := <-w.Errors:
					if err != nil {
						emit(host.Event{Kind: host.Lost, At: time.Now(), Text: "file events were lost: " + err.Error()})
					}
				}
			}
		}()
		return nil
	})
}

func watchTree(w *fsnotify.Watcher, root string) error {
	n := len(w.WatchList())
	return filepath.WalkDir(root+"/", func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil || !d.IsDir():
			return err
		case path != root+"/" && hidden(path):
			return fs.SkipDir
		}
		if n++; n > maxFolders {
			return fmt.Errorf("it has more than %d sub-folders", maxFolders)
		}
		return w.Add(path)
	})
}

func hidden(path string) bool {
	return strings.HasPrefix(filepath.Base(path), ".") || strings.HasSuffix(path, "~")
}
