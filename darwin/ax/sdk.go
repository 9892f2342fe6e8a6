package ax

import (
	"unsafe"

	"github.com/leap-app/leap/darwin/cf"
)

// Tables returns this package's tables, for objc.Describe.
func Tables() []any { return []any{api{}} }

type api struct {
	Trusted      func() bool           `c:"AXIsProcessTrusted"`
	OnMainThread func() int32          `c:"pthread_main_np"`
	ProcessGroup func(pid int32) int32 `c:"getpgid"`

	ElementType func() uint                            `c:"AXUIElementGetTypeID"`
	SystemWide  func() cf.Ref                          `c:"AXUIElementCreateSystemWide"`
	Application func(pid int32) cf.Ref                 `c:"AXUIElementCreateApplication"`
	PID         func(el cf.Ref, pid *int32) int32      `c:"AXUIElementGetPid"`
	SetTimeout  func(el cf.Ref, seconds float32) int32 `c:"AXUIElementSetMessagingTimeout"`
	WindowID    func(el cf.Ref, id *uint32) int32      `c:"_AXUIElementGetWindow,private"`

	Values    func(el, names cf.Ref, options uint32, values *cf.Ref) int32 `c:"AXUIElementCopyMultipleAttributeValues"`
	Slice     func(el, name cf.Ref, from, most int, values *cf.Ref) int32  `c:"AXUIElementCopyAttributeValues"`
	Count     func(el, name cf.Ref, n *int) int32                          `c:"AXUIElementGetAttributeValueCount"`
	Ask       func(el, name, parameter cf.Ref, value *cf.Ref) int32        `c:"AXUIElementCopyParameterizedAttributeValue"`
	Settable  func(el, name cf.Ref, settable *bool) int32                  `c:"AXUIElementIsAttributeSettable"`
	Set       func(el, name, value cf.Ref) int32                           `c:"AXUIElementSetAttributeValue"`
	Actions   func(el cf.Ref, names *cf.Ref) int32                         `c:"AXUIElementCopyActionNames"`
	Perform   func(el, action cf.Ref) int32                                `c:"AXUIElementPerformAction"`
	ElementAt func(app cf.Ref, x, y float32, el *cf.Ref) int32             `c:"AXUIElementCopyElementAtPosition"`

	BoxType func() uint                                             `c:"AXValueGetTypeID"`
	Box     func(kind uint32, value unsafe.Pointer) cf.Ref          `c:"AXValueCreate"`
	Unbox   func(box cf.Ref, kind uint32, into unsafe.Pointer) bool `c:"AXValueGetValue"`

	NewObserver    func(pid int32, callback uintptr, observer *cf.Ref) int32 `c:"AXObserverCreate"`
	Observe        func(observer, el, name cf.Ref, refcon uintptr) int32     `c:"AXObserverAddNotification"`
	ObserverSource func(observer cf.Ref) cf.Ref                              `c:"AXObserverGetRunLoopSource"`
}

const (
	success              = 0      // kAXErrorSuccess
	invalidElement       = -25202 // kAXErrorInvalidUIElement
	cannotComplete       = -25204 // kAXErrorCannotComplete
	attributeUnsupported = -25205 // kAXErrorAttributeUnsupported
	actionUnsupported    = -25206 // kAXErrorActionUnsupported
	alreadyRegistered    = -25209 // kAXErrorNotificationAlreadyRegistered
	apiDisabled          = -25211 // kAXErrorAPIDisabled

	boxPoint = 1 // kAXValueTypeCGPoint
	boxSize  = 2 // kAXValueTypeCGSize
	boxRect  = 3 // kAXValueTypeCGRect
	boxRange = 4 // kAXValueTypeCFRange
	boxError = 5 // kAXValueTypeAXError
)

const (
	attrRole             = "AXRole"                // macro kAXRoleAttribute
	attrSubrole          = "AXSubrole"             // macro kAXSubroleAttribute
	attrRoleDescription  = "AXRoleDescription"     // macro kAXRoleDescriptionAttribute
	attrTitle            = "AXTitle"               // macro kAXTitleAttribute
	attrTitleElement     = "AXTitleUIElement"      // macro kAXTitleUIElementAttribute
	attrDescription      = "AXDescription"         // macro kAXDescriptionAttribute
	attrHelp             = "AXHelp"                // macro kAXHelpAttribute
	attrIdentifier       = "AXIdentifier"          // macro kAXIdentifierAttribute
	attrPlaceholder      = "AXPlaceholderValue"    // macro kAXPlaceholderValueAttribute
	attrValue            = "AXValue"               // macro kAXValueAttribute
	attrValueDescription = "AXValueDescription"    // macro kAXValueDescriptionAttribute
	attrMin              = "AXMinValue"            // macro kAXMinValueAttribute
	attrMax              = "AXMaxValue"            // macro kAXMaxValueAttribute
	attrPosition         = "AXPosition"            // macro kAXPositionAttribute
	attrSize             = "AXSize"                // macro kAXSizeAttribute
	attrEnabled          = "AXEnabled"             // macro kAXEnabledAttribute
	attrFocused          = "AXFocused"             // macro kAXFocusedAttribute
	attrSelected         = "AXSelected"            // macro kAXSelectedAttribute
	attrExpanded         = "AXExpanded"            // macro kAXExpandedAttribute
	attrMark             = "AXMenuItemMarkChar"    // macro kAXMenuItemMarkCharAttribute
	attrURL              = "AXURL"                 // macro kAXURLAttribute
	attrParent           = "AXParent"              // macro kAXParentAttribute
	attrChildren         = "AXChildren"            // macro kAXChildrenAttribute
	attrVisibleChildren  = "AXVisibleChildren"     // macro kAXVisibleChildrenAttribute
	attrRows             = "AXRows"                // macro kAXRowsAttribute
	attrVisibleRows      = "AXVisibleRows"         // macro kAXVisibleRowsAttribute
	attrRowCount         = "AXRowCount"            // macro kAXRowCountAttribute
	attrColumnCount      = "AXColumnCount"         // macro kAXColumnCountAttribute
	attrCellAt           = "AXCellForColumnAndRow" // macro kAXCellForColumnAndRowParameterizedAttribute
	attrScrollBar        = "AXVerticalScrollBar"   // macro kAXVerticalScrollBarAttribute
	attrHeader           = "AXHeader"              // macro kAXHeaderAttribute
	attrDefaultButton    = "AXDefaultButton"       // macro kAXDefaultButtonAttribute
	attrWindows          = "AXWindows"             // macro kAXWindowsAttribute
	attrFocusedWindow    = "AXFocusedWindow"       // macro kAXFocusedWindowAttribute
	attrFocusedElement   = "AXFocusedUIElement"    // macro kAXFocusedUIElementAttribute
	attrFrontmost        = "AXFrontmost"           // macro kAXFrontmostAttribute
	attrMenuBar          = "AXMenuBar"             // macro kAXMenuBarAttribute
	attrMain             = "AXMain"                // macro kAXMainAttribute
	attrMinimized        = "AXMinimized"           // macro kAXMinimizedAttribute
	attrModal            = "AXModal"               // macro kAXModalAttribute
	attrSelection        = "AXSelectedTextRange"   // macro kAXSelectedTextRangeAttribute
	attrBoundsForRange   = "AXBoundsForRange"      // macro kAXBoundsForRangeParameterizedAttribute

	actionPress  = "AXPress"  // macro kAXPressAction
	actionCancel = "AXCancel" // macro kAXCancelAction
	actionRaise  = "AXRaise"  // macro kAXRaiseAction

	roleApplication = "AXApplication"        // macro kAXApplicationRole
	roleWindow      = "AXWindow"             // macro kAXWindowRole
	roleSheet       = "AXSheet"              // macro kAXSheetRole
	rolePopover     = "AXPopover"            // macro kAXPopoverRole
	roleToolbar     = "AXToolbar"            // macro kAXToolbarRole
	roleScrollArea  = "AXScrollArea"         // macro kAXScrollAreaRole
	roleScrollBar   = "AXScrollBar"          // macro kAXScrollBarRole
	roleGroup       = "AXGroup"              // macro kAXGroupRole
	roleTabGroup    = "AXTabGroup"           // macro kAXTabGroupRole
	roleButton      = "AXButton"             // macro kAXButtonRole
	roleMenuButton  = "AXMenuButton"         // macro kAXMenuButtonRole
	rolePopUp       = "AXPopUpButton"        // macro kAXPopUpButtonRole
	roleDisclosure  = "AXDisclosureTriangle" // macro kAXDisclosureTriangleRole
	roleCheckBox    = "AXCheckBox"           // macro kAXCheckBoxRole
	roleRadio       = "AXRadioButton"        // macro kAXRadioButtonRole
	roleSlider      = "AXSlider"             // macro kAXSliderRole
	roleIncrementor = "AXIncrementor"        // macro kAXIncrementorRole
	roleTextField   = "AXTextField"          // macro kAXTextFieldRole
	roleTextArea    = "AXTextArea"           // macro kAXTextAreaRole
	roleComboBox    = "AXComboBox"           // macro kAXComboBoxRole
	roleDateField   = "AXDateField"          // macro kAXDateFieldRole
	roleTimeField   = "AXTimeField"          // macro kAXTimeFieldRole
	roleStaticText  = "AXStaticText"         // macro kAXStaticTextRole
	roleHeading     = "AXHeading"            // macro kAXHeadingRole
	roleImage       = "AXImage"              // macro kAXImageRole
	roleList        = "AXList"               // macro kAXListRole
	roleTable       = "AXTable"              // macro kAXTableRole
	roleOutline     = "AXOutline"            // macro kAXOutlineRole
	roleRow         = "AXRow"                // macro kAXRowRole
	roleColumn      = "AXColumn"             // macro kAXColumnRole
	roleCell        = "AXCell"               // macro kAXCellRole
	roleRuler       = "AXRuler"              // macro kAXRulerRole
	roleMenuBar     = "AXMenuBar"            // macro kAXMenuBarRole
	roleMenuBarItem = "AXMenuBarItem"        // macro kAXMenuBarItemRole
	roleMenu        = "AXMenu"               // macro kAXMenuRole
	roleMenuItem    = "AXMenuItem"           // macro kAXMenuItemRole

	subroleSecure       = "AXSecureTextField" // macro kAXSecureTextFieldSubrole
	subroleSearch       = "AXSearchField"     // macro kAXSearchFieldSubrole
	subroleDialog       = "AXDialog"          // macro kAXDialogSubrole
	subroleSystemDialog = "AXSystemDialog"    // macro kAXSystemDialogSubrole
	subroleUnknown      = "AXUnknown"         // macro kAXUnknownSubrole

	noteFocus            = "AXFocusedUIElementChanged" // macro kAXFocusedUIElementChangedNotification
	noteValue            = "AXValueChanged"            // macro kAXValueChangedNotification
	noteActivated        = "AXApplicationActivated"    // macro kAXApplicationActivatedNotification
	noteFocusedWindow    = "AXFocusedWindowChanged"    // macro kAXFocusedWindowChangedNotification
	noteWindowCreated    = "AXWindowCreated"           // macro kAXWindowCreatedNotification
	noteWindowMoved      = "AXWindowMoved"             // macro kAXWindowMovedNotification
	noteWindowResized    = "AXWindowResized"           // macro kAXWindowResizedNotification
	noteSheetCreated     = "AXSheetCreated"            // macro kAXSheetCreatedNotification
	noteMenuOpened       = "AXMenuOpened"              // macro kAXMenuOpenedNotification
	noteMenuClosed       = "AXMenuClosed"              // macro kAXMenuClosedNotification
	noteTitle            = "AXTitleChanged"            // macro kAXTitleChangedNotification
	noteLayout           = "AXLayoutChanged"           // macro kAXLayoutChangedNotification
	noteDestroyed        = "AXUIElementDestroyed"      // macro kAXUIElementDestroyedNotification
	noteRowCount         = "AXRowCountChanged"         // macro kAXRowCountChangedNotification
	noteSelectedRows     = "AXSelectedRowsChanged"     // macro kAXSelectedRowsChangedNotification
	noteSelectedChildren = "AXSelectedChildrenChanged" // macro kAXSelectedChildrenChangedNotification
)
