package models

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"actionrec/internal/fetch"
)

func TestAPartHoldsItsTensorsAndIsAllThatIsFetched(t *testing.T) {
	listed, _ := Listed(XCLIP)
	must(0, Store{}.Download(t.Context(), listed.Network))
	path := must(Store{}.Path(listed.Network))
	file := must(os.Open(path))
	defer file.Close()
	var length int64
	var tensors map[string]struct {
		Offsets [2]int64 `json:"data_offsets"`
	}
	must(0, binary.Read(file, binary.LittleEndian, &length))
	must(0, json.NewDecoder(io.LimitReader(file, length)).Decode(&tensors))
	delete(tensors, "__metadata__")
	for name, tensor := range tensors {
		p := visionPart
		if strings.HasPrefix(name, "text_") || strings.HasPrefix(name, "prompts_generator") {
			p = textPart
		}
		start, end := 8+length+tensor.Offsets[0], 8+length+tensor.Offsets[1]
		if !strings.HasSuffix(name, "position_ids") && !slices.ContainsFunc(p.spans, func(s fetch.Span) bool { return s.Start <= start && end <= s.End }) {
			t.Errorf("%s is not in the %s part", name, p.name)
		}
	}

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, path) }))
	defer server.Close()
	t.Setenv("HF_ENDPOINT", server.URL)
	t.Setenv("HF_HUB_OFFLINE", "")
	var meter countingMeter
	store := Store{Dir: t.TempDir(), Progress: func(string, int64) io.WriteCloser { return &meter }}
	data := must(store.Weights(t.Context(), listed.Network, XCLIPText))
	at := 8 + length + tensors["text_projection.weight"].Offsets[0]
	must(parseWeights(data))
	if !bytes.Equal(data[at:][:999], must(io.ReadAll(io.NewSectionReader(file, at, 999)))) || int64(meter.bytes) != textPart.spans.Size() {
		t.Errorf("a tensor is out of place, or %d bytes came", meter.bytes)
	}
	if n := listed.Network; !store.Has(n, XCLIPPrompts) || store.Has(n, XCLIPVideo) || store.Has(n) {
		t.Error("the part passes for more, or for less")
	}
}
