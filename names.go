package actionrec

import (
	"actionrec/internal/engine"
	"actionrec/internal/stream"
	"actionrec/internal/timeline"
	"actionrec/internal/zeroshot"
	"actionrec/learn"
	"actionrec/recipe"
	"actionrec/video"
)

// What goes in.
type (
	// A Clip is a video file, a folder of frames or a .npy bag of features. Only Path is needed.
	Clip = video.Clip
	// A Box is a part of the picture, in pixels.
	Box = video.Box
	// Options say what the pipeline may use. The zero value uses every core and the user's cache of networks.
	Options = engine.Options
	// A Device is where a stage runs: "cpu" or "cuda".
	Device = engine.Device
	// Shared holds one budget of threads, and one copy of each network, for all that is made with it in [Options].
	Shared = engine.Shared
	// A Recipe says, in numbers, how a video becomes descriptors, and how those are classified.
	Recipe = recipe.Recipe
	// Choices are the common ways to vary the default recipe. The zero value is the default.
	Choices = recipe.Choices
	// A ClassifierRecipe is the part of a recipe that says how descriptors are classified.
	ClassifierRecipe = recipe.Classifier
	// LabelOptions govern [NewLabelRecognizer].
	LabelOptions = zeroshot.Options
	// SlideOptions govern [Recognizer.Timeline] and [Recognizer.Watch].
	SlideOptions = timeline.Options
	// A Split is a training set and a test set.
	Split = learn.Split
)

// What comes out.
type (
	// Features are what a recipe's streams make of one video.
	Features = recipe.Features
	// A Model names actions from features.
	Model = learn.Model
	// A Result is the answer for one video.
	Result = learn.Result
	// A Guess is a class and its probability.
	Guess = learn.Guess
	// Evidence is how much one sample carries a video's best class.
	Evidence = stream.Evidence
	// A Preview shows one sample's frame and flow.
	Preview = stream.Preview
	// A Segment is a stretch of a video with one label.
	Segment = timeline.Segment
	// An Update is the answer at one moment of a video.
	Update = timeline.Update
	// Predictions are the answers for a test set.
	Predictions = learn.Predictions
	// A Validation is the outcome of cross-validation.
	Validation = learn.Validation
)

// Unknown is the label of a video that shows none of a model's actions.
const Unknown = learn.Unknown

// NoStream leaves a stream out of [Choices].
const NoStream = recipe.NoStream

// Clips returns a clip for each path.
func Clips(paths ...string) []Clip { return video.Clips(paths...) }

// IsVideoError reports whether an error is the fault of one file, so that other files may still work.
func IsVideoError(err error) bool { return video.IsError(err) }

// NewShared takes 0 to mean every core.
func NewShared(threads int) *Shared { return engine.NewShared(threads) }

// DefaultRecipe returns two 8-bit streams on 12 samples of the box that holds the action, pooled by SVMP and by their maximum, and motion histograms.
func DefaultRecipe() Recipe { return recipe.Default() }

// Bundled returns the model that knows 20 actions of UCF101.
func Bundled() (*Model, error) { return learn.Bundled() }

// Classic returns release 0.3.0's bundled model, which reads whole frames. The command extract takes its recipe and its pooling.
func Classic() (*Model, error) { return learn.Classic() }

// LoadModel reads a file that a model saved.
func LoadModel(path string) (*Model, error) { return learn.LoadModel(path) }
