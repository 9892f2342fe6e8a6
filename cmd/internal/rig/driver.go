//go:build linux

package rig

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/leap-app/leap/host/cua"
)

// Driver returns the full path of the pinned cua-driver in the checkout at root.
func Driver(root string) (string, error) {
	path := filepath.Join(root, ".cache", "cua-driver-"+cua.Version, "cua-driver")
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("%w; run `make setup`", err)
	}
	return filepath.Abs(path)
}
