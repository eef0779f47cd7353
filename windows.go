package actionrec

import (
	"context"

	"actionrec/video"
)

// windows hold back one video's samples until the networks that take several at once have seen them.
// There is one such network, so all of them have the same window.
type windows struct {
	*extraction
	use     useFunc
	nets    []int          // their places among the extractor's
	frames  [][]*video.RGB // of the window that is filling, by network
	waiting []measured
}

// A seenWindow is what the networks made of one.
type seenWindow struct {
	bags  [][][]float32 // by stream, and then by sample; nil for the other networks
	still bool
}

func (x *extraction) newWindows(use useFunc) *windows {
	w := &windows{extraction: x, use: use}
	for i, net := range x.nets {
		if net.stream.Network.Window > 0 {
			w.nets = append(w.nets, i)
		}
	}
	w.frames = make([][]*video.RGB, len(w.nets))
	return w
}

// gather is called for each sample in order, with each network's frame. It returns the window that they fill, or nil.
func (w *windows) gather(frames []*video.RGB) (full [][]*video.RGB) {
	for i, net := range w.nets {
		w.frames[i] = append(w.frames[i], frames[net])
	}
	if len(w.nets) > 0 && len(w.frames[0]) == w.extraction.nets[w.nets[0]].stream.Network.Window {
		full, w.frames = w.frames, make([][]*video.RGB, len(w.nets))
	}
	return full
}

// run returns nil for no window.
func (w *windows) run(ctx context.Context, window [][]*video.RGB) (*seenWindow, error) {
	if window == nil {
		return nil, nil
	}
	var watch stillness
	for _, frame := range window[0] {
		watch.see(video.Sample{Colour: []*video.RGB{frame}})
	}
	seen := &seenWindow{make([][][]float32, len(w.recipe.Streams)), watch.still()}
	for i, frames := range window {
		if err := w.loaded[w.nets[i]](); err != nil {
			return nil, err
		}
		if err := w.extraction.nets[w.nets[i]].runWindow(ctx, frames, seen.bags); err != nil {
			return nil, err
		}
	}
	return seen, nil
}

// pass takes each sample in order, with what run made of the window that it filled.
func (w *windows) pass(sample measured, seen *seenWindow) error {
	if len(w.nets) == 0 {
		return w.use(sample)
	}
	if w.waiting = append(w.waiting, sample); seen == nil {
		return nil
	}
	return w.release(seen)
}

func (w *windows) release(seen *seenWindow) error {
	waiting := w.waiting
	w.waiting = nil
	for i, sample := range waiting {
		sample.still = seen.still
		for stream, bag := range seen.bags {
			if bag != nil {
				sample.features[stream] = bag[i]
			}
		}
		if err := w.use(sample); err != nil {
			return err
		}
	}
	return nil
}

// finish runs the last window, which may be short.
func (w *windows) finish(ctx context.Context) error {
	if len(w.waiting) == 0 {
		return nil
	}
	seen, err := w.run(ctx, w.frames)
	if err != nil {
		return err
	}
	return w.release(seen)
}
