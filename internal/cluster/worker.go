package cluster

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"actionrec"
	"actionrec/internal/atomicfile"
	"actionrec/internal/bulk"
	"actionrec/internal/inflight"
	"actionrec/internal/store"
	"actionrec/internal/vec"
)

// Work extracts what the queue holds until ctx ends. The options must have Shared set. ready is called once the server has answered.
func (s Server) Work(ctx context.Context, roots Roots, options actionrec.Options, ready func()) error {
	jobs, err := lru.New[string, *openJob](4)
	if err != nil {
		return err
	}
	e := &extractor{roots: roots, options: options, jobs: jobs}
	defer e.running.Close()
	// One more than the threads covers a batch that waits for the disk or the server.
	return s.serve(ctx, options.Shared.Threads()+1, e.batch, e.manifest, ready)
}

func (s Server) serve(ctx context.Context, atOnce int, batch func(context.Context, ticket, int) (actionrec.Summary, error), manifest func(context.Context, ticket) error, ready func()) error {
	c, err := s.dial(ctx)
	if err != nil {
		return err
	}
	defer c.Close()
	w := worker.New(c, s.Queue, worker.Options{
		MaxConcurrentActivityExecutionSize: atOnce, MaxHeartbeatThrottleInterval: heartbeat, BackgroundActivityContext: ctx,
		DisableEagerActivities:   true,        // batches go to whoever is free
		DeadlockDetectionTimeout: time.Minute, // every core is busy
		WorkerStopTimeout:        heartbeat,   // long enough to hand its batches back
	})
	w.RegisterWorkflowWithOptions(runJob, workflow.RegisterOptions{Name: jobWorkflow})
	w.RegisterWorkflowWithOptions(runPart, workflow.RegisterOptions{Name: partWorkflow})
	w.RegisterActivityWithOptions(batch, activity.RegisterOptions{Name: batchActivity})
	w.RegisterActivityWithOptions(manifest, activity.RegisterOptions{Name: manifestActivity})
	stop := make(chan any)
	context.AfterFunc(ctx, func() { close(stop) })
	ready()
	return w.Run(stop)
}

type extractor struct {
	roots   Roots
	options actionrec.Options
	running inflight.Calls

	opening sync.Mutex
	jobs    *lru.Cache[string, *openJob] // by nonce. The networks are shared, and a dropped job's file closes itself.
}

type openJob struct {
	*bulk.FeatureFolder
	archive *zip.ReadCloser
}

// with runs work on a job, and tells Temporal meanwhile that the worker lives. A decoder that hangs has its own deadline.
func (e *extractor) with(ctx context.Context, t ticket, work func(*openJob) error) error {
	if !e.running.Enter() {
		return errors.New("the worker has stopped")
	}
	defer e.running.Leave()
	beating, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		for ticks := time.Tick(heartbeat / 2); beating.Err() == nil; <-ticks {
			activity.RecordHeartbeat(ctx)
		}
	}()
	job, err := e.open(ctx, t)
	if err != nil && ctx.Err() == nil {
		host, _ := os.Hostname() // only for the message
		// A fault that passes, such as a broken download, gets a few more tries.
		const tries = 4
		return temporal.NewApplicationErrorWithOptions(fmt.Sprintf("the worker on %s refuses the job: %v", host, err), "refused",
			temporal.ApplicationErrorOptions{NonRetryable: activity.GetInfo(ctx).Attempt >= tries})
	} else if err != nil {
		return err
	}
	return work(job)
}

func (e *extractor) open(ctx context.Context, t ticket) (_ *openJob, err error) {
	e.opening.Lock()
	defer e.opening.Unlock()
	if job, held := e.jobs.Get(t.Nonce); held {
		return job, nil
	}
	out, job := string(t.Out), &openJob{}
	if err := e.roots.check(out, t.in(jobFile)); err != nil {
		return nil, err
	}
	if err := e.roots.checkTree(filepath.Join(out, store.Private)); err != nil {
		return nil, err
	}
	if job.archive, err = zip.OpenReader(t.in(jobFile)); err != nil {
		return nil, fmt.Errorf("%w; every machine must see the output folder under one path", err)
	}
	if err := e.reach(job.archive, t.Batches); err != nil {
		job.archive.Close()
		return nil, fmt.Errorf("it can read none of the videos that it tried: %w", err)
	}
	settings, err := readEntry[actionrec.ExtractJob](job.archive, recipe)
	if err == nil {
		// The submitter left its settings in the folder, which refuses any that differ.
		job.FeatureFolder, err = bulk.OpenFeatureFolder(ctx, out, settings, nil, actionrec.BulkOptions{Options: e.options})
	}
	if err == nil {
		err = job.Load(ctx)
	}
	if err != nil {
		job.archive.Close()
		return nil, fmt.Errorf("it cannot reproduce the recipe: %w", err)
	}
	e.jobs.Add(t.Nonce, job)
	return job, nil
}

// reach looks for any video that can be read. A worker that lacks their mount or their root would fail them all in moments.
func (e *extractor) reach(archive *zip.ReadCloser, batches int) (err error) {
	for _, batch := range vec.Evenly(batches, 20) {
		var clips []actionrec.Clip
		if clips, err = readEntry[[]actionrec.Clip](archive, strconv.Itoa(batch)); err != nil || len(clips) == 0 {
			return err
		}
		if err = e.roots.check(clips[0].Path); err == nil {
			_, err = os.Stat(clips[0].Path)
		}
		if err == nil {
			return nil
		}
	}
	return err
}

func (e *extractor) batch(ctx context.Context, t ticket, number int) (summary actionrec.Summary, err error) {
	err = e.with(ctx, t, func(job *openJob) error {
		clips, err := readEntry[[]actionrec.Clip](job.archive, strconv.Itoa(number))
		if err != nil {
			return err
		}
		var causes []string
		summary, err = job.Fill(ctx, clips, actionrec.BulkOptions{Force: t.Force, OneAtATime: true, Allow: e.roots.allow, Report: func(_ actionrec.Clip, err error) {
			if err != nil {
				causes = append(causes, err.Error())
			}
		}})
		if err != nil {
			return err
		}
		// A second try replaces what the first found, so that each failure is reported once.
		if causes == nil {
			return os.RemoveAll(t.failuresFile(number))
		}
		return atomicfile.WriteBytes(t.failuresFile(number), []byte(strings.Join(causes, "\x00")))
	})
	return summary, err
}

func (e *extractor) manifest(ctx context.Context, t ticket) error {
	return e.with(ctx, t, func(job *openJob) error { return job.WriteManifest() })
}
