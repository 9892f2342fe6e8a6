package picture

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"image/png"
	"slices"
)

// The limits of a patch, in points.
const (
	minPatch                      = 6
	maxPatchWidth, maxPatchHeight = 640, 200
)

const (
	// A patch's PNG says its scale and spot in a text chunk, straight after its header.
	headerEnd = 33
	spotText  = "tEXtleap\x00scale %d spot %d %d"
)

// patch is the picture of a target.
type patch struct {
	canvas
	spot image.Point // where to click, in points
}

func (p patch) encode() []byte {
	text := fmt.Appendf(nil, spotText, p.scale, p.spot.X, p.spot.Y)
	chunk := append(binary.BigEndian.AppendUint32(nil, uint32(len(text)-len("tEXt"))), text...)
	return slices.Insert(p.png(), headerEnd, binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(text))...)
}

// decodePatch reads any PNG. One that encode did not write has a pixel to the point, and its spot in the middle.
func decodePatch(data []byte) (patch, error) {
	size, err := png.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return patch{}, err
	}
	scale, spot := 1, image.Pt(size.Width/2, size.Height/2)
	if rest := data[headerEnd:]; len(rest) > 4 && bytes.HasPrefix(rest[4:], []byte("tEXtleap\x00")) {
		text := rest[4:min(int64(len(rest)), 8+int64(binary.BigEndian.Uint32(rest)))]
		if _, err := fmt.Sscanf(string(text), spotText, &scale, &spot.X, &spot.Y); err != nil || scale < 1 || scale > maxScale {
			return patch{}, errors.New("it does not say its scale")
		}
	}
	if w, h := size.Width/scale, size.Height/scale; min(w, h) < minPatch || w > maxPatchWidth || h > maxPatchHeight || !spot.In(image.Rect(0, 0, w, h)) {
		return patch{}, fmt.Errorf("it must measure from %d by %[1]d to %d by %d points, and hold the spot to click", minPatch, maxPatchWidth, maxPatchHeight)
	}
	pixels, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return patch{}, err
	}
	return patch{newCanvas(pixels, scale), spot}, nil
}

// around returns the least area that holds the patch at a place, and has its spot in the middle.
func (p patch) around(at image.Point) image.Rectangle {
	rest := p.points().Max.Sub(p.spot)
	reach, spot := image.Pt(max(p.spot.X, rest.X), max(p.spot.Y, rest.Y)), at.Add(p.spot)
	return image.Rectangle{Min: spot.Sub(reach), Max: spot.Add(reach)}
}

// digest names some data in letters alone, since an ID with digits is taken to be machine-made and passing.
func digest(data []byte) string {
	sum := sha256.Sum256(data)
	name := sum[:16]
	for i, b := range name {
		name[i] = 'a' + b%26
	}
	return string(name)
}
