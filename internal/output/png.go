package output

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/png"
	"io"
	"os"
	"slices"
)

// pngHeaderSize covers the signature and the IHDR chunk.
const pngHeaderSize = 33

// pngMark is a text chunk that names the program.
var pngMark = func() []byte {
	const chunk = "tEXtSoftware\x00actionrec"
	return binary.BigEndian.AppendUint32(append(binary.BigEndian.AppendUint32(nil, uint32(len(chunk)-4)), chunk...), crc32.ChecksumIEEE([]byte(chunk)))
}()

// PNG returns the kind of a picture that [EncodePNG] writes. Release 0.3.0 marked none, so looksOurs judges
// one that has no metadata at all, as a camera's or an editor's has.
func PNG(looksOurs func(path string, picture image.Image) bool) Kind {
	return Kind{".png", func(file *os.File, size int64) bool {
		first := Part(file, pngHeaderSize, len(pngMark))
		if first == string(pngMark) {
			return true
		}
		const mostPixels = 6400 * 6400
		config, err := png.DecodeConfig(io.NewSectionReader(file, 0, size))
		if err != nil || config.Width*config.Height > mostPixels || Part(file, pngHeaderSize+4, 4) != "IDAT" {
			return false
		}
		picture, err := png.Decode(io.NewSectionReader(file, 0, size))
		return err == nil && looksOurs(file.Name(), picture)
	}}
}

// EncodePNG writes a picture with our mark.
func EncodePNG(w io.Writer, picture image.Image) error {
	var file bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, picture); err != nil {
		return err
	}
	_, err := w.Write(slices.Insert(file.Bytes(), pngHeaderSize, pngMark...))
	return err
}
