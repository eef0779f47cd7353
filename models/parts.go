package models

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"actionrec/internal/fetch"
)

// A part is the tensors that some of X-CLIP's graphs need, as spans of its file that begin with the header.
// It is downloaded in place of the whole, and kept as those bytes end to end.
type part struct {
	name, digest string
	spans        fetch.Spans
}

const xclipBytes = 786_414_772

var (
	visionPart = part{"vision", "6632ec5c77aa659b3ad0847c871a07765962bebd9abe5b85baf85894d6aae614", fetch.Spans{
		{Start: 0, End: 12_697_780}, {Start: 37_910_708, End: 39_489_716}, {Start: 293_202_100, End: xclipBytes},
	}}
	textPart = part{"text", "d3c0f6d7b97e0b78ce3ed02774ca30e2587e390cdc763f0a32bfda177d16c967", fetch.Spans{
		{Start: 0, End: 70_840}, {Start: 12_697_780, End: 37_910_708}, {Start: 39_489_716, End: 293_202_100},
	}}
)

// assetFor returns the file that a graph of some layers is built from. With no layers it is all the weights.
func (s Store) assetFor(n Network, layers []string) (asset, error) {
	whole, err := s.weightsAsset(n)
	if listed, _ := Listed(XCLIP); err != nil || len(layers) == 0 || n.Imported || n.Digest != listed.Digest || whole.present() {
		return whole, err
	}
	if layers[0] == XCLIPText || layers[0] == XCLIPPrompts {
		return textPart.of(whole), nil
	}
	return visionPart.of(whole), nil
}

func (p part) of(whole asset) asset {
	return asset{whole.network, p.name + " weights", filepath.Join(filepath.Dir(whole.path), p.name+".tensors"), p.digest, p.spans}
}

// readPart returns the whole file with zeros for what the part lacks. They take no memory, since nothing touches them.
func (a asset) readPart() (data []byte, digest string, err error) {
	file, err := os.Open(a.path)
	if err != nil {
		return nil, "", err
	}
	defer file.Close()
	data = make([]byte, xclipBytes)
	var pieces [][]byte
	for _, span := range a.spans {
		if _, err := io.ReadFull(file, data[span.Start:span.End]); err != nil {
			return nil, "", a.damaged(fmt.Errorf("it cannot be read to its end: %w", err))
		}
		pieces = append(pieces, data[span.Start:span.End])
	}
	return data, digestOf(pieces...), nil
}
