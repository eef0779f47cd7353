package actionrec

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"actionrec/decode"
)

// A task does a sample's work, taking workers from the budget as it needs them. It returns
// what must then be done in the order of the samples, or nil.
type task func(context.Context) (inOrder func() error, err error)

// fanOut decodes a clip on the calling goroutine. It calls prepare for each sample in turn,
// and runs the task that it returns on a goroutine of its own. The clip's share of the
// threads bounds the decoder's, and how far it may run ahead.
func (b budget) fanOut(ctx context.Context, decoder decode.Decoder, clip Clip, plan decode.Plan, share int, prepare func(decode.Sample) task) error {
	tasks, ctx := errgroup.WithContext(ctx)
	ahead, previous := make(chan struct{}, 2*share+4), make(chan struct{})
	close(previous)
	w := <-b
	err := decoder(ctx, clip.source(), plan, share, func(sample decode.Sample) error {
		select {
		case ahead <- struct{}{}:
		default:
			b <- w
			ahead <- struct{}{}
			w = <-b
		}
		work, before, done := prepare(sample), previous, make(chan struct{})
		previous = done
		tasks.Go(func() error {
			defer func() { <-ahead }()
			defer close(done)
			inOrder, err := work(ctx)
			if <-before; err != nil || inOrder == nil {
				return err
			}
			return inOrder()
		})
		return ctx.Err()
	})
	b <- w
	if err != nil && ctx.Err() == nil {
		err = VideoError{err}
	}
	return cmp.Or(tasks.Wait(), err)
}
