package zeroshot

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"actionrec/cnn"
	"actionrec/internal/engine"
	"actionrec/internal/vec"
	"actionrec/models"
)

// An embedder runs X-CLIP's text network, which it loads only for a list that the cache lacks.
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

func (e embedder) embed(ctx context.Context, labels []string) (embeddings vec.Rows, err error) {
	key := []any{xclip().Digest}
	for _, label := range labels {
		key = append(key, asRead(label))
	}
	data, err := e.Store.Cached("labels", key, func() ([]byte, error) {
		if embeddings, err = e.compute(ctx, labels); err != nil {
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

// compute runs labels of one length together, so that none needs padding.
func (e embedder) compute(ctx context.Context, labels []string) (vec.Rows, error) {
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
