package ax

import (
	"cmp"
	"slices"
	"strings"

	"github.com/leap-app/leap/darwin/cf"
	"github.com/leap-app/leap/host"
)

// Names that WebKit, Chromium and AppKit use, and that the accessibility headers do not define.
const (
	roleWebArea    = "AXWebArea"
	roleLink       = "AXLink"
	roleDateTime   = "AXDateTimeArea"
	roleListMarker = "AXListMarker"
	subroleTab     = "AXTabButton"
	attrDOMID      = "AXDOMIdentifier"
	attrDOMClasses = "AXDOMClassList"
	attrRequired   = "AXRequired"
	attrHasPopup   = "AXHasPopup"
	attrEnhanced   = "AXEnhancedUserInterface"
	attrManual     = "AXManualAccessibility"
	actionReveal   = "AXScrollToVisible"
	noteLoaded     = "AXLoadComplete"
	noteLiveRegion = "AXLiveRegionChanged"
)

// setting is what an element's ancestors say about it.
type setting struct {
	web           bool
	origin        string
	clip          host.Rect // the area in which it can show
	clipped       bool      // clip is set
	parent        node
	inRow         bool
	inListBox     bool
	defaultButton cf.Ref
}

// within returns the setting of a node's children.
func (r *reader) within(s setting, n node) setting {
	if s.parent = n; s.web && n.role != roleWebArea && n.role != roleScrollArea {
		s.inListBox = n.role == roleList && n.subrole == "" || s.inListBox && n.role == roleGroup
		return s
	}
	switch n.role {
	case roleWindow, roleSheet:
		return setting{parent: n, clip: n.frame, clipped: true, defaultButton: r.one(n.el, attrDefaultButton)}
	case rolePopover, roleMenu, roleMenuBar: // they hang outside what holds them
		return setting{parent: n, clip: n.frame, clipped: true}
	case roleWebArea:
		s.web, s.origin = true, cmp.Or(host.Origin(r.Text(r.one(n.el, attrURL))), s.origin)
		s.clip, s.clipped = s.visible(n.frame), true
	case roleScrollArea:
		s.clip, s.clipped = s.visible(n.frame), true
	case roleRow, roleCell:
		s.inRow = true
	}
	return s
}

// settingOf returns the setting of the first node of a lineage.
func (r *reader) settingOf(line []node) (s setting) {
	for _, n := range slices.Backward(line[1:]) {
		if n.role == roleMenu && s.parent.role == rolePopUp {
			s.web = false // the system draws a page's pop-up
		}
		s = r.within(s, n)
	}
	return s
}

func (s setting) visible(frame host.Rect) host.Rect {
	if !s.clipped {
		return frame
	}
	return frame.Intersect(s.clip)
}

// hides reports whether a node is scrolled out of view.
func (s setting) hides(n node) bool {
	f := n.frame
	switch {
	case !s.web && (n.role == roleWindow || n.role == roleSheet || n.role == rolePopover || n.role == roleMenu):
		return false
	case f.W <= 0 && f.H <= 0, n.role == roleGroup && f.Empty():
		return n.role != roleGroup // a wrapper may have no size, and children that do
	case s.web && (f.W <= 1) != (f.H <= 1):
		return true // Chromium squeezes what it clips against the edge
	}
	return s.visible(f).Empty()
}

// neutral maps a node's role to Leap's.
func (r *reader) neutral(n node, s setting) host.Role {
	switch n.subrole {
	case subroleSecure:
		return host.Password
	case subroleDialog, subroleSystemDialog, "AXApplicationDialog", "AXApplicationAlertDialog":
		return host.Dialog
	case "AXApplicationAlert", "AXApplicationStatus", "AXApplicationLog":
		return host.Status
	}
	switch n.role {
	case subroleSecure: // some toolkits give it as the role
		return host.Password
	case roleWebArea:
		return host.Page
	case roleWindow:
		return host.Frame
	case roleSheet, rolePopover:
		return host.Dialog
	case roleTextField:
		if s.inRow && !s.web && !r.True(n.values[attrFocused]) {
			return host.Text // a name in a list, which is a field only while it is being edited
		}
		return host.TextField
	case roleTextArea:
		return host.TextArea
	case roleComboBox:
		if s.web && !r.settable(n.el, attrValue) {
			return host.PushButton // drawn by the page: its options appear when it is pressed
		}
		return host.TextField
	case roleIncrementor:
		if s.web {
			return host.TextField
		}
	case roleDateField, roleTimeField, roleDateTime:
		if s.web {
			return host.Date
		}
	case rolePopUp:
		if !s.web || r.isSelect(n) {
			return host.Choice
		}
		return host.PushButton
	case roleButton, roleMenuButton, roleDisclosure:
		return host.PushButton
	case roleCheckBox:
		return host.Checkbox
	case roleRadio:
		if n.subrole == subroleTab || s.web && s.parent.role == roleTabGroup {
			return host.PageTab
		}
		return host.Radio
	case roleSlider:
		return host.Slider
	case roleLink:
		return host.Link
	case roleMenuBar, roleMenuBarItem, roleMenu:
		return host.Menu
	case roleMenuItem:
		if !s.web && r.count(n.el, attrChildren) > 0 {
			return host.Menu
		}
		return host.MenuItem
	case roleStaticText:
		if s.inListBox {
			return host.Option
		}
		return host.Text
	case roleHeading:
		return host.Heading
	case roleImage:
		return host.Image
	case roleList, roleOutline:
		return host.List
	case roleTable:
		return host.Table
	case roleRow:
		if s.web && s.parent.role == roleOutline {
			return host.Option
		}
		return host.Row
	case roleCell:
		return host.Cell
	case roleScrollBar:
		return host.Scroller
	case roleGroup:
		if s.web && s.parent.role == roleList && !s.inListBox {
			return host.Row
		}
	}
	return host.Group
}

// isSelect tells a page's <select> from a button that opens a menu of the
// page's own making. Browsers give both one role.
func (r *reader) isSelect(n node) bool {
	if r.Text(n.values[attrValue]) != "" || r.link(n.values, attrTitleElement) != 0 {
		return true
	}
	kids := r.Items(n.values[attrChildren])
	return len(kids) == 1 && r.Text(r.one(kids[0], attrRole)) == roleMenu
}

// inline reports whether a part of a page stays within its line of text.
func inline(n node) bool {
	return n.role == roleLink || n.subrole == "AXTimeGroup" || strings.HasSuffix(n.subrole, "StyleGroup") && n.subrole != "AXPreformattedStyleGroup"
}
