package wire

import (
	"errors"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/vault"
	"github.com/leap-app/leap/host"
)

func openHost() (host.Host, error) {
	return nil, errors.New("this version of Leap cannot observe or drive a Mac's desktop; practise with --mock-host, or use it on Linux with X11")
}

func keyring(api.Profile) vault.Keyring { return nil }
