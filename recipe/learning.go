package recipe

import (
	"cmp"
	"errors"
	"slices"

	"actionrec/classify"
	"actionrec/pooling"
)

// A Classifier says how descriptors are classified. The zero value is one-versus-rest on linear kernels, with no graph.
type Classifier struct {
	Scheme classify.Scheme
	C      float64 // zero means the scheme's default
	RBF    bool    // in place of each linear kernel
	Graph  classify.Graph
	// EqualWeights gives each kernel the same share, in place of choosing them by cross-validation.
	EqualWeights bool
	// Refine learns the SVMP descriptors and the classifier in turns: the SVM pooling paper's algorithm 2.
	Refine bool
}

// ClassifierSettings spells out how the classifier is trained.
func (r Recipe) ClassifierSettings(threads int) classify.Settings {
	c, pooled := r.Classifier, r.PooledStreams()
	s := classify.Settings{C: cmp.Or(c.C, classify.DefaultC), Scheme: c.Scheme, Graph: c.Graph, Threads: threads}
	if c.Scheme == classify.Joint {
		s.C = cmp.Or(c.C, classify.DefaultJointC)
	}
	for _, v := range pooled {
		s.Prior = append(s.Prior, v.share)
	}
	if c.EqualWeights {
		s.Weights = slices.Repeat([]float64{1 / float64(len(pooled))}, len(pooled))
	}
	return s
}

// validateLearning checks all that comes after the features.
func (r Recipe) validateLearning() error {
	if err := cmp.Or(r.Pooling.Validate(), r.Stop.validate(), r.ClassifierSettings(0).Validate()); err != nil {
		return err
	}
	isSVMP := func(v PooledStream) bool { return v.Method == pooling.SVMP }
	switch c := r.Classifier; {
	case r.Negatives < 0 || r.Negatives > MaxSamples:
		return errors.New("the negative bag must hold 1 to 256 features")
	case r.Pooling.Method == pooling.None && !r.ReadsBags():
		return errors.New("pooling method none is for .npy files that hold one vector each")
	case c.Refine && (!slices.ContainsFunc(r.PooledStreams(), isSVMP) || c.RBF || c.Scheme == classify.OneVersusOne):
		return errors.New("algorithm 2 needs SVMP, and a linear classifier with one plane for each class")
	}
	return nil
}

// A PooledStream is one stream pooled by one method. Each has a descriptor, and a kernel in the classifier.
type PooledStream struct {
	Stream int
	Method pooling.Method
	Kernel classify.Kernel
	share  float64 // that the choice of weights starts from
}

// PooledStreams lists them in the order of the classifier's kernels.
func (r Recipe) PooledStreams() (all []PooledStream) {
	for stream, s := range r.Streams {
		methods := r.Pooling.Method.Parts()
		if s.IsMotion() && !r.Pooling.Method.ReadsScores() {
			methods = []pooling.Method{pooling.None}
		}
		for _, method := range methods {
			v := PooledStream{Stream: stream, Method: method, share: 1 / float64(len(methods))}
			switch {
			case method == pooling.NSVMP:
				v.Kernel.Kind, v.share = classify.RBF, v.share/4
			case method.ReadsScores():
			case s.IsMotion():
				// Much of a Fisher vector's length is noise of its own, which weakens its kernel.
				v.Kernel, v.share = r.KernelOf(s), 3
			default:
				v.Kernel = r.KernelOf(s)
			}
			all = append(all, v)
		}
	}
	return all
}

// KernelOf returns the kernel that suits a stream.
func (r Recipe) KernelOf(s Stream) classify.Kernel {
	switch {
	case s.countsWords():
		return classify.Kernel{Kind: classify.ChiSquared, Parts: len(s.Vocabulary.Parts)}
	case r.Classifier.RBF:
		return classify.Kernel{Kind: classify.RBF}
	}
	return classify.Kernel{}
}

// Kernels names the classifier's kernels, in order.
func (r Recipe) Kernels() (names []string) {
	for _, v := range r.PooledStreams() {
		name := r.Streams[v.Stream].FileStem()
		if v.Method != pooling.None && v.Method != r.Pooling.Method {
			name += " " + string(v.Method)
		}
		names = append(names, name)
	}
	return names
}

// HasNegatives reports whether a stream's bags are of a network's features, which are normalised and have a negative bag.
func (r Recipe) HasNegatives(stream int) bool {
	return !r.Streams[stream].IsMotion() && r.Pooling.Method != pooling.None
}

// AnyNegatives reports whether any stream has a negative bag.
func (r Recipe) AnyNegatives() bool {
	return r.Pooling.Method != pooling.None && slices.ContainsFunc(r.Streams, func(s Stream) bool { return !s.IsMotion() })
}

// NegativeCount returns the size of the negative bag, which is 50 in the SVM pooling paper.
func (r Recipe) NegativeCount() int { return cmp.Or(r.Negatives, 50) }

// ErrLayerLength is for features that cannot be compared between videos.
var ErrLayerLength = errors.New("a layer's length changes with the frame's shape; choose a pooled layer")

// Normalised returns bags as they are pooled, and leaves the originals as they were.
func (r Recipe) Normalised(bags [][][]float32) [][][]float32 {
	copies := slices.Clone(bags)
	for stream, bag := range bags {
		if r.HasNegatives(stream) {
			copies[stream] = nil
			for _, feature := range bag {
				copies[stream] = append(copies[stream], slices.Clone(feature))
			}
			pooling.Normalise(copies[stream])
		}
	}
	return copies
}
