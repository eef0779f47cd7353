package actionrec

import (
	"actionrec/decode"
	"actionrec/models"
	"actionrec/video"
)

// Options say what the pipeline may use. The zero value uses every core and the user's cache of networks.
type Options struct {
	Threads int
	Store   models.Store
	// Decoder is [decode.InProcess] unless set.
	Decoder video.Decoder
	// Features is a folder to keep features in and reuse them from, such as one that [ExtractTo] filled. Empty keeps none.
	Features string
	// AnyFeatures accepts such a folder even where it holds none of the recipe's streams, which is otherwise taken for a mistake.
	AnyFeatures bool
	// FlowDevice and CNNDevice say where flow and the networks run: see [Options.CheckDevices].
	FlowDevice, CNNDevice Device
	// Shared, if set, gives the threads and the loaded networks.
	Shared *Shared
}

func (o Options) decoder() video.Decoder {
	if o.Decoder == nil {
		return decode.InProcess
	}
	return o.Decoder
}
