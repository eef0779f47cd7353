package actionrec

import (
	"context"

	"actionrec/internal/bulk"
)

type (
	// BulkOptions govern [ExtractTo] and [FlowTo].
	BulkOptions = bulk.Options
	// An ExtractJob says which features [ExtractTo] writes.
	ExtractJob = bulk.ExtractJob
	// A FlowJob says what [FlowTo] writes.
	FlowJob = bulk.FlowJob
	// A Shard is one part of the clips, for one of several machines.
	Shard = bulk.Shard
	// A Summary counts the clips of a bulk run.
	Summary = bulk.Summary
)

// ExtractTo writes each clip's features, timestamps and descriptors as .npy files in a folder of its own below dir,
// and then the manifest. It keeps what an earlier run finished, and several processes may fill one dir at once.
func ExtractTo(ctx context.Context, dir string, job ExtractJob, clips []Clip, options BulkOptions) (Summary, error) {
	return bulk.ExtractTo(ctx, dir, job, clips, options)
}

// FlowTo writes each clip's raw flow, or its frames, below dir in denseflow's layout. It resumes as [ExtractTo] does.
func FlowTo(ctx context.Context, dir string, job FlowJob, clips []Clip, options BulkOptions) (Summary, error) {
	return bulk.FlowTo(ctx, dir, job, clips, options)
}
