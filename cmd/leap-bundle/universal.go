package main

import (
	"bytes"
	"debug/macho"
	"encoding/binary"
	"fmt"
	"os"
)

// Each executable starts on a page boundary, since it is mapped in place. Apple silicon's pages are 16 KiB.
const pageBits = 14

// universal joins Mach-O executables, one for each architecture, into one file.
// Their bytes do not change, so a signature in one stays valid.
func universal(paths []string) ([]byte, error) {
	header := []uint32{macho.MagicFat, uint32(len(paths))}
	out := make([]byte, 1<<pageBits) // room for the header
	seen := map[macho.Cpu]string{}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		thin, err := macho.NewFile(bytes.NewReader(content))
		if err != nil || thin.Type != macho.TypeExec {
			return nil, fmt.Errorf("%s is not a macOS executable for one architecture; build it with GOOS=darwin", path)
		}
		if other, twice := seen[thin.Cpu]; twice {
			return nil, fmt.Errorf("%s and %s are for the same architecture; leave one out", other, path)
		}
		seen[thin.Cpu] = path
		out = append(out, make([]byte, -len(out)&(1<<pageBits-1))...)
		header = append(header, uint32(thin.Cpu), thin.SubCpu, uint32(len(out)), uint32(len(content)), pageBits)
		out = append(out, content...)
	}
	_, err := binary.Encode(out, binary.BigEndian, header)
	return out, err
}
