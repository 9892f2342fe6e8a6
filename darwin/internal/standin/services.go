package standin

import (
	"maps"
	"slices"
	"time"
	"unsafe"

	"github.com/leap-app/leap/darwin/objc"
)

// Services is the state of the rest of a Mac.
type Services struct {
	Installed []*App
	Opened    []string // addresses
	Bundled   bool     // Leap runs from Leap.app
	Prompts   []string // the permissions that were asked for
	Recording bool     // the Screen Recording permission

	// BoardStuck makes reading the clipboard's content wait, as while the system asks the person.
	BoardStuck bool
	// References maps the addresses that name a file by its number to its path.
	References map[string]string
	// Keychain maps a service and an account to a secret.
	Keychain map[[2]string]string
	// Login is an SMAppServiceStatus, and LoginAfter what registering makes it.
	Login, LoginAfter int
	MayNotify         bool
	Notes             []string
	NoBackup          []string
	// Spawned is the path and arguments that this process was replaced with, and Disclaimed whether it was so.
	Spawned    []string
	Disclaimed bool

	board   map[string]string
	changes int
	streams []*stream
	inPlace bool
}

// Copy puts content of some kinds on the clipboard. Call it in Edit.
func (m *Mac) Copy(kinds map[string]string) { m.board, m.changes = kinds, m.changes+1 }

type stream struct {
	callback, info uintptr
	queued, going  bool
}

func (s *stream) free(m *Mac) {
	if s.queued {
		m.crash("a stream is released but not invalidated")
	}
	m.streams = slices.DeleteFunc(m.streams, func(o *stream) bool { return o == s })
}

// FileEvent reports a real path, with FSEvents' flags, to every stream.
func (m *Mac) FileEvent(path string, flags uint32) {
	m.Edit(func() {
		for _, s := range slices.Clone(m.streams) {
			if s.going {
				paths := m.create([]string{path})
				m.callBack(s.callback, uintptr(0), s.info, uint(1), paths, &flags, uintptr(0))
				m.release(paths)
			}
		}
	})
}

type note struct{ title, body string }

func (m *Mac) services() map[string]any {
	// board is a PasteboardRef: the count of changes at which it was last synchronised.
	fresh := func(r ref, f func()) int32 {
		if *as[*int](m, r) != m.changes {
			return -25130
		}
		f()
		return 0
	}
	field := func(query ref, key string) ref { return m.lookUp(query, m.constant(key)) }
	item := func(query ref, f func(key [2]string, exists bool) int32) int32 {
		if as[string](m, field(query, "kSecClass")) != "kSecClassGenericPassword" {
			return -50
		}
		key := [2]string{as[string](m, field(query, "kSecAttrService")), as[string](m, field(query, "kSecAttrAccount"))}
		_, exists := m.Keychain[key]
		return f(key, exists)
	}
	existing := func(query ref, f func(key [2]string)) int32 {
		return item(query, func(key [2]string, exists bool) int32 {
			if !exists {
				return -25300
			}
			f(key)
			return 0
		})
	}
	streamAt := func(r uintptr) *stream { return as[*stream](m, ref(r)) }
	return map[string]any{
		"AXIsProcessTrustedWithOptions": func(options ref) bool {
			if as[bool](m, field(options, "kAXTrustedCheckOptionPrompt")) {
				m.Prompts = append(m.Prompts, "accessibility")
			}
			return m.Trusted
		},
		"CGPreflightScreenCaptureAccess": func() bool { return m.Recording },
		"CGRequestScreenCaptureAccess":   func() bool { m.Prompts = append(m.Prompts, "screen"); return m.Recording },

		"+[NSPasteboard generalPasteboard]": func() ref { return m.constant("pasteboard") },
		"-[NSPasteboard changeCount]":       func(ref) int { return m.changes },
		"PasteboardCreate": func(name ref, into *ref) int32 {
			if as[string](m, name) != "com.apple.pasteboard.clipboard" {
				return -50
			}
			*into = m.create(new(-1))
			return 0
		},
		"PasteboardSynchronize":  func(r ref) uint32 { *as[*int](m, r) = m.changes; return 1 },
		"PasteboardGetItemCount": func(r ref, n *uint) int32 { return fresh(r, func() { *n = uint(min(len(m.board), 1)) }) },
		"PasteboardGetItemIdentifier": func(r ref, index int, id *uintptr) int32 {
			if index != 1 {
				return -25131
			}
			return fresh(r, func() { *id = 789514 })
		},
		"PasteboardCopyItemFlavors": func(r ref, _ uintptr, into *ref) int32 {
			return fresh(r, func() { *into = m.create(slices.Collect(maps.Keys(m.board))) })
		},
		"PasteboardCopyItemFlavorData": func(r ref, _ uintptr, kind ref, into *ref) int32 {
			for m.BoardStuck {
				m.unlocked(func() { time.Sleep(time.Millisecond) })
			}
			return fresh(r, func() { *into = m.create([]byte(m.board[as[string](m, kind)])) })
		},

		"FSEventStreamCreate": func(_ ref, callback uintptr, context unsafe.Pointer, paths ref, since uint64, _ float64, flags uint32) uintptr {
			if flags&0x11 != 0x11 || since != 1<<64-1 {
				m.crash("the stream would report C strings, folders or the past")
			}
			s := &stream{callback: callback, info: (*[2]uintptr)(context)[1]}
			m.streams = append(m.streams, s)
			return uintptr(m.holding(s, []ref{paths}))
		},
		"FSEventStreamSetDispatchQueue": func(r uintptr, _ ref) { streamAt(r).queued = true },
		"FSEventStreamStart":            func(r uintptr) bool { streamAt(r).going = streamAt(r).queued; return streamAt(r).going },
		"FSEventStreamStop":             func(r uintptr) { streamAt(r).going = false },
		"FSEventStreamInvalidate":       func(r uintptr) { streamAt(r).queued = streamAt(r).going },
		"FSEventStreamRelease":          func(r uintptr) { m.release(ref(r)) },
		"dispatch_queue_create":         func(label string, _ ref) ref { return m.create(label) },
		"dispatch_release":              m.release,

		"SecItemAdd": func(query ref, _ *ref) int32 {
			return item(query, func(key [2]string, exists bool) int32 {
				if exists {
					return -25299
				}
				m.Keychain[key] = string(as[[]byte](m, field(query, "kSecValueData")))
				return 0
			})
		},
		"SecItemUpdate": func(query, changes ref) int32 {
			return existing(query, func(key [2]string) {
				if data := as[[]byte](m, field(changes, "kSecValueData")); len(data) > 0 {
					m.Keychain[key] = string(data)
				}
			})
		},
		"SecItemCopyMatching": func(query ref, into *ref) int32 {
			return existing(query, func(key [2]string) {
				if field(query, "kSecReturnData") != 0 {
					*into = m.create([]byte(m.Keychain[key]))
				}
			})
		},
		"SecItemDelete":             func(query ref) int32 { return existing(query, func(key [2]string) { delete(m.Keychain, key) }) },
		"SecCopyErrorMessageString": func(int32, uintptr) ref { return m.create("The keychain said no.") },

		"+[SMAppService mainAppService]":               func() ref { return m.constant("login item") },
		"+[SMAppService openSystemSettingsLoginItems]": func() { m.Opened = append(m.Opened, "Login Items") },
		"-[SMAppService status]":                       func(ref) int { return m.Login },
		"-[SMAppService unregisterAndReturnError:]":    func(ref, *ref) bool { m.Login = 0; return true },
		"-[SMAppService registerAndReturnError:]": func(_ ref, failure *ref) bool {
			if m.Login = m.LoginAfter; m.Login != 1 {
				*failure = m.autorelease(m.create("Operation not permitted"))
			}
			return m.Login == 1
		},

		"+[UNUserNotificationCenter currentNotificationCenter]": func() ref {
			if !m.Bundled {
				m.crash("the notification centre is used outside a bundle")
			}
			return m.constant("centre")
		},
		"-[UNUserNotificationCenter requestAuthorizationWithOptions:completionHandler:]": func(_ ref, _ uint, done ref) {
			go m.Edit(func() { m.callBack(uintptr(done), done, m.MayNotify, ref(0)) })
		},
		"-[UNUserNotificationCenter addNotificationRequest:withCompletionHandler:]": func(_, request, _ ref) {
			m.Notes = append(m.Notes, as[string](m, request))
		},
		"+[UNMutableNotificationContent new]":       func() ref { return m.create(&note{}) },
		"-[UNMutableNotificationContent setTitle:]": func(r ref, text string) { as[*note](m, r).title = text },
		"-[UNMutableNotificationContent setBody:]":  func(r ref, text string) { as[*note](m, r).body = text },
		"+[UNNotificationRequest requestWithIdentifier:content:trigger:]": func(_ string, r, _ ref) ref {
			return m.autorelease(m.create(as[*note](m, r).title + ": " + as[*note](m, r).body))
		},

		"CFURLCreateFromFileSystemRepresentation": func(_ ref, path *byte, n int, _ bool) ref {
			return m.create(address(unsafe.Slice(path, n)))
		},
		"CFURLSetResourcePropertyForKey": func(url, key, value ref, _ *ref) bool {
			if as[string](m, key) == "kCFURLIsExcludedFromBackupKey" && as[bool](m, value) {
				m.NoBackup = append(m.NoBackup, string(as[address](m, url)))
			}
			return true
		},

		"posix_spawnattr_init":                  func(*uintptr) int32 { return 0 },
		"posix_spawnattr_destroy":               func(*uintptr) int32 { return 0 },
		"posix_spawnattr_setflags":              func(_ *uintptr, flags int16) int32 { m.inPlace = flags&0x40 != 0; return 0 },
		"responsibility_spawnattrs_setdisclaim": func(_ *uintptr, on int32) int32 { m.Disclaimed = on == 1; return 0 },
		// It cannot replace the test, so it notes what it would have run and says that the file is busy.
		"posix_spawnp": func(_ *int32, path string, _ uintptr, _ *uintptr, argv, _ **byte) int32 {
			if m.Spawned = []string{path}; !m.inPlace {
				m.crash("the program would be a grandchild, which signals do not reach")
			}
			for ; *argv != nil; argv = (**byte)(unsafe.Add(unsafe.Pointer(argv), unsafe.Sizeof(argv))) {
				m.Spawned = append(m.Spawned, objc.CString(*argv))
			}
			return 26
		},
	}
}
