package learn

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"

	"actionrec/internal/atomicfile"
	"actionrec/internal/cborcodec"
	"actionrec/internal/output"
	"actionrec/models"
)

// A model file is the magic, a version, the content in CBOR, and the SHA-256 of all that.
const (
	modelMagic   = "actionrec model\n"
	modelVersion = 4
	headerSize   = len(modelMagic) + 4
)

// The causes that [LoadModel] wraps in its errors.
var (
	ErrNotModel     = errors.New("not an actionrec model")
	ErrDamagedModel = errors.New("the model is damaged")
	ErrNewerModel   = errors.New("the model is from a newer release")
)

// Bundled returns the model that knows 20 actions of UCF101.
func Bundled() (*Model, error) { return embedded(models.Bundled) }

// Classic returns release 0.3.0's bundled model, whose recipe is the preset [recipe.Classic].
func Classic() (*Model, error) { return embedded(models.Classic) }

// embedded reads a file that is part of the program, so it needs no checksum, and a test holds that it has the right one.
func embedded(file string) (*Model, error) {
	m, err := decodeModel([]byte(file[headerSize : len(file)-sha256.Size]))
	if err != nil {
		return nil, fmt.Errorf("the bundled model: %w", err)
	}
	return m, nil
}

// LoadModel reads a file written by [Model.Save].
func LoadModel(path string) (*Model, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	m, err := ReadModel(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// ReadModel reads what [Model.Bytes] returns.
func ReadModel(r io.Reader) (*Model, error) {
	// The header comes first, so that a large file of something else is refused at once.
	var file bytes.Buffer
	if _, err := file.ReadFrom(io.LimitReader(r, int64(headerSize))); err != nil {
		return nil, err
	}
	if file.Len() < headerSize || !bytes.HasPrefix(file.Bytes(), []byte(modelMagic)) {
		return nil, ErrNotModel
	}
	if version := binary.LittleEndian.Uint32(file.Bytes()[len(modelMagic):]); version > modelVersion {
		return nil, fmt.Errorf("%w: it has format %d, and this one reads up to %d; upgrade actionrec", ErrNewerModel, version, modelVersion)
	}
	data, err := io.ReadAll(io.MultiReader(&file, r))
	if err != nil {
		return nil, err
	}
	end := len(data) - sha256.Size
	if end < headerSize || sha256.Sum256(data[:end]) != [sha256.Size]byte(data[end:]) {
		return nil, fmt.Errorf("%w: its checksum is wrong, so it was cut short or changed", ErrDamagedModel)
	}
	m, err := decodeModel(data[headerSize:end])
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamagedModel, err)
	}
	return m, nil
}

// decodeModel reads the older formats too, whose every field has kept its meaning.
func decodeModel(payload []byte) (*Model, error) {
	m := &Model{}
	if err := cborcodec.Decode(payload, &m.content); err != nil {
		return nil, err
	}
	return m, m.check()
}

// Bytes returns the model's file.
func (m *Model) Bytes() ([]byte, error) {
	payload, err := cborcodec.Encode(m.content)
	if err != nil {
		return nil, err
	}
	file := append(binary.LittleEndian.AppendUint32([]byte(modelMagic), modelVersion), payload...)
	checksum := sha256.Sum256(file)
	file = append(file, checksum[:]...)
	if _, err := ReadModel(bytes.NewReader(file)); err != nil {
		return nil, fmt.Errorf("the model would not load again, so it is not written: %w", err)
	}
	return file, nil
}

// ModelFile is the kind of output that a model is.
var ModelFile = output.StartsWith(modelMagic)

// Save writes the model to one file, which afterwards is either whole or as it was. It replaces no file but a model.
func (m *Model) Save(path string) error {
	file, err := m.Bytes()
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return ModelFile.Write(path, atomicfile.Bytes(file))
}
