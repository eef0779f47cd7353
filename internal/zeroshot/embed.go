package zeroshot

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"actionrec/cnn"
	"actionrec/internal/engine"
	"actionrec/internal/vec"
	"actionrec/learn"
	"actionrec/models"
)

// An embedder runs X-CLIP's text network, which it loads only for labels that are neither shipped nor in the cache.
type embedder struct{ *engine.Engine }

func xclip() models.Network {
	listed, _ := models.Listed(models.XCLIP)
	return listed.Network
}

// loadPart loads one of the networks that go with X-CLIP's vision network.
func loadPart(ctx context.Context, run *engine.Engine, name string) (*engine.Network, error) {
	n := xclip()
	n.Channels = 1
	part := run.Network(engine.NetworkSpec{Network: n, Layers: []string{name}})
	return part, part.Load(ctx)
}

// Embed returns the labels' embeddings.
func Embed(ctx context.Context, run *engine.Engine, labels []string, noCache bool) ([][]float32, error) {
	others, compute := slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return shipped()[asRead(label)] != nil }), embedder{run}.cached
	if noCache {
		compute = embedder{run}.run
	}
	var computed, all [][]float32
	if len(others) > 0 {
		var err error
		if computed, err = compute(ctx, others); err != nil {
			return nil, err
		}
	}
	for _, label := range labels {
		embedding := shipped()[asRead(label)]
		if embedding == nil {
			embedding, computed = computed[0], computed[1:]
		}
		all = append(all, embedding)
	}
	return all, nil
}

// EmbedWords is [Embed] for one text, which is not kept: it may be private, and is seldom asked twice.
func EmbedWords(ctx context.Context, run *engine.Engine, words string) ([]float32, error) {
	if err := textFault(words, 1); err != nil {
		return nil, learn.LabelError{Err: err}
	}
	embeddings, err := Embed(ctx, run.Hurried(), []string{words}, true)
	if err != nil {
		return nil, err
	}
	return embeddings[0], nil
}

func (e embedder) cached(ctx context.Context, labels []string) (embeddings vec.Rows, err error) {
	key := []any{xclip().Digest}
	for _, label := range labels {
		key = append(key, asRead(label))
	}
	data, err := e.Store.Cached("labels", key, func() ([]byte, error) {
		if embeddings, err = e.run(ctx, labels); err != nil {
			return nil, err
		}
		return embeddings.MarshalBinary()
	})
	if err != nil {
		return nil, err
	}
	if err = embeddings.UnmarshalBinary(data); err == nil && !vec.HasShape(embeddings, len(labels), models.XCLIPEmbedding) {
		err = errors.New("the cached embeddings do not fit the labels")
	}
	return embeddings, err
}

// run takes labels of one length together, so that none needs padding.
func (e embedder) run(ctx context.Context, labels []string) (vec.Rows, error) {
	tokens, err := tokenise(ctx, e.Store, labels)
	if err != nil {
		return nil, err
	}
	net, err := loadPart(ctx, e.Engine, models.XCLIPText)
	if err != nil {
		return nil, err
	}
	byLength := map[int][]int{}
	for i, t := range tokens {
		byLength[len(t)] = append(byLength[len(t)], i)
	}
	embeddings := make(vec.Rows, len(labels))
	var batches errgroup.Group
	batches.SetLimit(e.Threads)
	for length, members := range byLength {
		const tokensAtOnce = 256
		for batch := range slices.Chunk(members, tokensAtOnce/length) {
			batches.Go(func() error {
				input := cnn.Image{Channels: 1, Height: 1, Width: length}
				for _, i := range batch {
					for _, token := range tokens[i] {
						input.Values = append(input.Values, float32(token))
					}
				}
				outputs, err := net.Run(ctx, func(*engine.Buffers) *cnn.Image { return &input })
				for j := 0; err == nil && j < len(batch); j++ {
					embeddings[batch[j]] = outputs[0][j*models.XCLIPEmbedding:][:models.XCLIPEmbedding]
				}
				return err
			})
		}
	}
	return embeddings, batches.Wait()
}
