package wire

import (
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/vault"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/linux"
)

func openHost() (host.Host, error) {
	h, err := linux.Open()
	if err != nil {
		return nil, err
	}
	return h, nil
}

func keyring(p api.Profile) vault.Keyring { return vault.SecretService("Leap " + p.Path()) }
