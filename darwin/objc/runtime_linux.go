package objc

import (
	"fmt"
	"reflect"

	"github.com/ebitengine/purego"
)

// complete says that this system should have all that a table names, Optional or not.
const complete = false

// open loads GNUstep's counterpart of a framework, by the names that it has in Debian 12 and later.
func open(framework string) (err error) {
	names := map[string][]string{
		"Foundation": {"libgnustep-base.so.1.28", "libgnustep-base.so.1.29", "libgnustep-base.so.1.30", "libgnustep-base.so.1.31"},
		"AppKit":     {"libgnustep-gui.so.0.29", "libgnustep-gui.so.0.30", "libgnustep-gui.so.0.31", "libgnustep-gui.so.0.32"},
	}
	for _, name := range names[framework] {
		if _, err = purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_GLOBAL); err == nil {
			return nil
		}
	}
	return fmt.Errorf("GNUstep's %s is not installed; on Debian, install gnustep-gui-runtime and gnustep-back0.29-cairo", framework)
}

type sender struct{ lookUp uintptr }

func newSender() (s sender, err error) {
	s.lookUp, err = symbol("objc_msg_lookup")
	return s, err
}

// entry returns a method's implementation: the GNU runtime has no objc_msgSend.
func (s sender) entry(receiver ID, selector SEL, _ reflect.Type) uintptr {
	imp, _, _ := purego.SyscallN(s.lookUp, uintptr(receiver), uintptr(selector))
	return imp
}
