package wire

import (
	"io/fs"
	"strings"
)

// onBattery reads the kernel's power supplies. It reports whether a battery or UPS is draining with no charger online.
func onBattery(supplies fs.FS) (draining bool) {
	entries, _ := fs.ReadDir(supplies, ".") // a machine may have none
	for _, entry := range entries {
		read := func(attribute string) string {
			text, _ := fs.ReadFile(supplies, entry.Name()+"/"+attribute)
			return strings.TrimSpace(string(text))
		}
		switch kind := read("type"); {
		case read("scope") == "Device": // a mouse's own, say
		case kind == "Battery" || kind == "UPS":
			draining = draining || read("status") == "Discharging"
		default:
			if online := read("online"); online != "" && online != "0" {
				return false
			}
		}
	}
	return draining
}
