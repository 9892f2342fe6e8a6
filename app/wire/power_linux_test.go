package wire

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestOnBattery(t *testing.T) {
	const draining = "BAT0/type=Battery BAT0/status=Discharging "
	for files, want := range map[string]bool{
		"":                                       false,
		"AC/type=Mains AC/online=0":              false,
		"BAT0/type=Battery BAT0/status=Charging": false,
		"ups/type=UPS ups/status=Discharging":    true,
		"mouse/type=Battery mouse/scope=Device mouse/status=Discharging mouse/online=1": false,

		draining:                               true,
		draining + "AC/type=Mains AC/online=0": true,
		draining + "BAT1/type=Battery BAT1/status=Full":         true,
		draining + "pad/type=USB pad/scope=Device pad/online=1": true,
		draining + "AC/type=Mains AC/online=1":                  false,
		draining + "usb/type=USB usb/online=2":                  false,
	} {
		supplies := fstest.MapFS{}
		for file := range strings.FieldsSeq(files) {
			name, text, _ := strings.Cut(file, "=")
			supplies[name] = &fstest.MapFile{Data: []byte(text + "\n")}
		}
		if got := onBattery(supplies); got != want {
			t.Errorf("%q: got %v", files, got)
		}
	}
}
