package system

import (
	"structs"

	"github.com/leap-app/leap/darwin/cf"
	"github.com/leap-app/leap/darwin/objc"
)

// Tables returns this package's tables, for objc.Describe.
func Tables() []any { return []any{api{}, spawnAPI{}, backupAPI{}} }

type streamContext struct {
	_                         structs.HostLayout
	Version                   int
	Info                      uintptr
	Retain, Release, Describe uintptr
}

type api struct {
	Trusted       func() bool                                            `c:"AXIsProcessTrusted"`
	AskTrust      func(options cf.Ref) bool                              `c:"AXIsProcessTrustedWithOptions"`
	PromptOption  cf.Ref                                                 `data:"kAXTrustedCheckOptionPrompt"`
	MayCapture    func() bool                                            `c:"CGPreflightScreenCaptureAccess"`
	AskCapture    func() bool                                            `c:"CGRequestScreenCaptureAccess"`
	SessionFacts  func() cf.Ref                                          `c:"CGSessionCopyCurrentDictionary"`
	MainDisplay   func() uint32                                          `c:"CGMainDisplayID"`
	DisplayBounds func(display uint32) objc.Rect                         `c:"CGDisplayBounds"`
	DisplaysAt    func(p objc.Point, room uint32, into, n *uint32) int32 `c:"CGGetDisplaysWithPoint"`

	Windows struct {
		List   func(options, window uint32) cf.Ref           `c:"CGWindowListCopyWindowInfo"`
		Rect   func(dictionary cf.Ref, into *objc.Rect) bool `c:"CGRectMakeWithDictionaryRepresentation"`
		Number cf.Ref                                        `data:"kCGWindowNumber"`
		PID    cf.Ref                                        `data:"kCGWindowOwnerPID"`
		Owner  cf.Ref                                        `data:"kCGWindowOwnerName"`
		Layer  cf.Ref                                        `data:"kCGWindowLayer"`
		Alpha  cf.Ref                                        `data:"kCGWindowAlpha"`
		Bounds cf.Ref                                        `data:"kCGWindowBounds"`
		At     func(p objc.Point, below int) int             `objc:"+windowNumberAtPoint:belowWindowWithWindowNumber:" class:"NSWindow"`
	}

	Workspace struct {
		Shared   func() objc.ID                                  `objc:"+sharedWorkspace"`
		Front    func(w objc.ID) objc.ID                         `objc:"frontmostApplication"`
		Running  func(w objc.ID) objc.ID                         `objc:"runningApplications"`
		AppURL   func(w objc.ID, id string) objc.ID              `objc:"URLForApplicationWithBundleIdentifier:"`
		Open     func(w, url objc.ID) bool                       `objc:"openURL:"`
		Launch   func(w, app, configuration, done objc.ID)       `objc:"openApplicationAtURL:configuration:completionHandler:"`
		OpenWith func(w, urls, app, configuration, done objc.ID) `objc:"openURLs:withApplicationAtURL:configuration:completionHandler:"`
	} `class:"NSWorkspace"`
	Self struct {
		Shared    func() objc.ID            `objc:"+sharedApplication"`
		KeyWindow func(app objc.ID) objc.ID `objc:"keyWindow"`
	} `class:"NSApplication"`
	Configuration func() objc.ID `objc:"+configuration" class:"NSWorkspaceOpenConfiguration"`
	App           struct {
		WithPID  func(pid int32) objc.ID              `objc:"+runningApplicationWithProcessIdentifier:"`
		PID      func(app objc.ID) int32              `objc:"processIdentifier"`
		ID       func(app objc.ID) string             `objc:"bundleIdentifier"`
		Name     func(app objc.ID) string             `objc:"localizedName"`
		Policy   func(app objc.ID) int                `objc:"activationPolicy"`
		Unhide   func(app objc.ID) bool               `objc:"unhide"`
		Activate func(app objc.ID, options uint) bool `objc:"activateWithOptions:"`
	} `class:"NSRunningApplication"`
	URL struct {
		Parse func(address string) objc.ID `objc:"+URLWithString:"`
		File  func(path string) objc.ID    `objc:"+fileURLWithPath:"`
		Path  func(url objc.ID) string     `objc:"path"`
	} `class:"NSURL"`
	Bundle struct {
		Main func() objc.ID         `objc:"+mainBundle"`
		ID   func(b objc.ID) string `objc:"bundleIdentifier"`
		Path func(b objc.ID) string `objc:"bundlePath"`
	} `class:"NSBundle"`
	Process struct {
		Info  func() objc.ID                                      `objc:"+processInfo"`
		Begin func(p objc.ID, options uint64, why string) objc.ID `objc:"beginActivityWithOptions:reason:"`
		End   func(p, activity objc.ID)                           `objc:"endActivity:"`

		LowPower func(p objc.ID) bool `objc:"isLowPowerModeEnabled"`
	} `class:"NSProcessInfo"`
	PowerLeft func() float64         `c:"IOPSGetTimeRemainingEstimate"`
	ErrorText func(e objc.ID) string `objc:"localizedDescription" class:"NSError"`

	Board struct {
		General func() objc.ID      `objc:"+generalPasteboard"`
		Changes func(b objc.ID) int `objc:"changeCount"`

		New   func(name cf.Ref, board *cf.Ref) int32                            `c:"PasteboardCreate"`
		Sync  func(board cf.Ref) uint32                                         `c:"PasteboardSynchronize"`
		Count func(board cf.Ref, n *uint) int32                                 `c:"PasteboardGetItemCount"`
		Item  func(board cf.Ref, index int, item *uintptr) int32                `c:"PasteboardGetItemIdentifier"`
		Kinds func(board cf.Ref, item uintptr, kinds *cf.Ref) int32             `c:"PasteboardCopyItemFlavors"`
		Data  func(board cf.Ref, item uintptr, kind cf.Ref, data *cf.Ref) int32 `c:"PasteboardCopyItemFlavorData"`
	} `class:"NSPasteboard"`

	Stream struct {
		New        func(allocator cf.Ref, callback uintptr, context *streamContext, paths cf.Ref, since uint64, latency float64, flags uint32) uintptr `c:"FSEventStreamCreate"`
		SetQueue   func(stream uintptr, queue objc.ID)                                                                                                 `c:"FSEventStreamSetDispatchQueue"`
		Start      func(stream uintptr) bool                                                                                                           `c:"FSEventStreamStart"`
		Stop       func(stream uintptr)                                                                                                                `c:"FSEventStreamStop"`
		Invalidate func(stream uintptr)                                                                                                                `c:"FSEventStreamInvalidate"`
		Release    func(stream uintptr)                                                                                                                `c:"FSEventStreamRelease"`
		NewQueue   func(label string, attributes objc.ID) objc.ID                                                                                      `c:"dispatch_queue_create"`
		DropQueue  func(queue objc.ID)                                                                                                                 `c:"dispatch_release"`
	}

	Keychain struct {
		Add      func(item cf.Ref, result *cf.Ref) int32  `c:"SecItemAdd"`
		Update   func(query, changes cf.Ref) int32        `c:"SecItemUpdate"`
		Find     func(query cf.Ref, result *cf.Ref) int32 `c:"SecItemCopyMatching"`
		Delete   func(query cf.Ref) int32                 `c:"SecItemDelete"`
		Explain  func(status int32, _ uintptr) cf.Ref     `c:"SecCopyErrorMessageString"`
		Class    cf.Ref                                   `data:"kSecClass"`
		Password cf.Ref                                   `data:"kSecClassGenericPassword"`
		Service  cf.Ref                                   `data:"kSecAttrService"`
		Account  cf.Ref                                   `data:"kSecAttrAccount"`
		Value    cf.Ref                                   `data:"kSecValueData"`
		WantData cf.Ref                                   `data:"kSecReturnData"`
	}

	Login struct {
		Service    func() objc.ID                         `objc:"+mainAppService"`
		Settings   func()                                 `objc:"+openSystemSettingsLoginItems"`
		Status     func(s objc.ID) int                    `objc:"status"`
		Register   func(s objc.ID, failure *objc.ID) bool `objc:"registerAndReturnError:"`
		Unregister func(s objc.ID, failure *objc.ID) bool `objc:"unregisterAndReturnError:"`
	} `class:"SMAppService"`

	Center struct {
		Current   func() objc.ID                              `objc:"+currentNotificationCenter"`
		Authorize func(c objc.ID, options uint, done objc.ID) `objc:"requestAuthorizationWithOptions:completionHandler:"`
		Add       func(c, request, done objc.ID)              `objc:"addNotificationRequest:withCompletionHandler:"`
	} `class:"UNUserNotificationCenter"`
	Content struct {
		New      func() objc.ID               `objc:"+new"`
		SetTitle func(c objc.ID, text string) `objc:"setTitle:"`
		SetBody  func(c objc.ID, text string) `objc:"setBody:"`
	} `class:"UNMutableNotificationContent"`
	Notification func(id string, content, trigger objc.ID) objc.ID `objc:"+requestWithIdentifier:content:trigger:" class:"UNNotificationRequest"`
}

type spawnAPI struct {
	Init     func(attributes *uintptr) int32                                                             `c:"posix_spawnattr_init"`
	Destroy  func(attributes *uintptr) int32                                                             `c:"posix_spawnattr_destroy"`
	SetFlags func(attributes *uintptr, flags int16) int32                                                `c:"posix_spawnattr_setflags"`
	Disclaim func(attributes *uintptr, disclaim int32) int32                                             `c:"responsibility_spawnattrs_setdisclaim,private"`
	Present  uintptr                                                                                     `data:"&responsibility_spawnattrs_setdisclaim,private"`
	Spawn    func(pid *int32, path string, actions uintptr, attributes *uintptr, argv, env **byte) int32 `c:"posix_spawnp"`
}

type backupAPI struct {
	FileURL  func(allocator cf.Ref, path *byte, n int, folder bool) cf.Ref `c:"CFURLCreateFromFileSystemRepresentation"`
	Set      func(url, key, value cf.Ref, failure *cf.Ref) bool            `c:"CFURLSetResourcePropertyForKey"`
	Excluded cf.Ref                                                        `data:"kCFURLIsExcludedFromBackupKey"`
}

const (
	listOnScreen  = 1  // kCGWindowListOptionOnScreenOnly
	listOne       = 8  // kCGWindowListOptionIncludingWindow
	listNoDesktop = 16 // kCGWindowListExcludeDesktopElements

	// LayerPanel is the layer of modal panels.
	LayerPanel = 8 // macro kCGModalPanelWindowLevel
	// LayerDock is the lowest layer of what the system draws over all apps.
	LayerDock = 20 // macro kCGDockWindowLevel
	// LayerMenuBar is the layer of the menu bar.
	LayerMenuBar = 24 // macro kCGMainMenuWindowLevel
	// LayerMenu is the layer of open menus.
	LayerMenu = 101 // macro kCGPopUpMenuWindowLevel

	onConsole = "kCGSSessionOnConsoleKey" // macro kCGSessionOnConsoleKey

	policyRegular = 0        // NSApplicationActivationPolicyRegular
	stayAlert     = 0xEFFFFF // NSActivityUserInitiatedAllowingIdleSystemSleep

	pluggedIn = -2 // macro kIOPSTimeRemainingUnlimited

	clipboardName = "com.apple.pasteboard.clipboard" // macro kPasteboardClipboard

	sinceNow     = 0xFFFFFFFFFFFFFFFF // kFSEventStreamEventIdSinceNow
	streamCF     = 0x1                // kFSEventStreamCreateFlagUseCFTypes
	streamPrompt = 0x2                // kFSEventStreamCreateFlagNoDefer
	streamFiles  = 0x10               // kFSEventStreamCreateFlagFileEvents
	eventsLost   = 0x1                // kFSEventStreamEventFlagMustScanSubDirs
	fileCreated  = 0x100              // kFSEventStreamEventFlagItemCreated
	fileRenamed  = 0x800              // kFSEventStreamEventFlagItemRenamed
	fileModified = 0x1000             // kFSEventStreamEventFlagItemModified

	itemExists   = -25299 // errSecDuplicateItem
	itemNotFound = -25300 // errSecItemNotFound

	loginEnabled       = 1 // SMAppServiceStatusEnabled
	loginNeedsApproval = 2 // SMAppServiceStatusRequiresApproval

	notifyAlert = 4 // UNAuthorizationOptionAlert

	spawnInPlace = 0x40 // macro POSIX_SPAWN_SETEXEC
)
