package learn

import (
	"crypto/sha256"

	"actionrec/internal/cborcodec"
)

// Digest tells the model from every other.
func (m *Model) Digest() [sha256.Size]byte {
	payload, _ := cborcodec.Encode(m.content) // it holds nothing that CBOR cannot
	return sha256.Sum256(payload)
}
