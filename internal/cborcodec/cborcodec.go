// Package cborcodec is the one dialect of CBOR that models, vocabularies, jobs and kept features are stored in.
package cborcodec

import "github.com/fxamacker/cbor/v2"

// longestArray holds the largest feature vector and its bias.
const longestArray = 1<<18 + 1

// Encode gives the same bytes for the same value.
func Encode(value any) ([]byte, error) {
	encoder, err := cbor.EncOptions{Sort: cbor.SortCoreDeterministic}.EncMode()
	if err != nil {
		return nil, err
	}
	return encoder.Marshal(value)
}

// Decode refuses fields that it does not know, and numbers that are not finite.
func Decode(data []byte, value any) error {
	decoder, err := cbor.DecOptions{
		MaxArrayElements: longestArray, ExtraReturnErrors: cbor.ExtraDecErrorUnknownField,
		NaN: cbor.NaNDecodeForbidden, Inf: cbor.InfDecodeForbidden,
		UTF8: cbor.UTF8DecodeInvalid, // classes are folder names, in any encoding
	}.DecMode()
	if err != nil {
		return err
	}
	return decoder.Unmarshal(data, value)
}
