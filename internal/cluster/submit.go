package cluster

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"actionrec"
	"actionrec/internal/atomicfile"
	"actionrec/internal/bulk"
)

// A Run is a job that the pool works on, whether or not anyone watches.
type Run struct {
	ID       string // of its workflow
	Attached bool   // it was under way already

	client client.Client
	ticket ticket
	run    client.WorkflowRun
}

// Submit starts a job or, where the same one has been started and not yet reported, attaches to it. The caller must close it.
func (s Server) Submit(ctx context.Context, out string, job actionrec.ExtractJob, clips []actionrec.Clip, options actionrec.BulkOptions) (_ *Run, err error) {
	r := &Run{}
	if r.client, err = s.dial(ctx); err != nil {
		return nil, err
	}
	if r.ticket, err = s.prepare(ctx, out, job, clips, options); err == nil {
		r.ID = "extract-" + r.ticket.Job
		err = r.start(ctx, s.Queue)
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// prepare leaves the settings and the job in the output folder.
func (s Server) prepare(ctx context.Context, out string, job actionrec.ExtractJob, clips []actionrec.Clip, options actionrec.BulkOptions) (t ticket, err error) {
	folder, err := bulk.OpenFeatureFolder(ctx, out, job, clips, options)
	if err != nil {
		return t, err
	}
	folder.Close()
	// Joining would take a .. past a link to the wrong place, so only the start of a path is added.
	here, err := os.Getwd()
	if err != nil {
		return t, err
	}
	clips = slices.Clone(clips)
	for i, clip := range clips {
		if !filepath.IsAbs(clip.Path) {
			clips[i].Path = here + "/" + clip.Path
		}
	}
	var file bytes.Buffer
	if t.Batches, err = writeJob(&file, job, clips); err != nil {
		return t, err
	}
	if out, err = filepath.Abs(out); err != nil {
		return t, err
	}
	t.Out, t.Force, t.Nonce = []byte(out), options.Force, rand.Text()
	t.Job = fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q %q %t %x", s.Queue, out, t.Force, sha256.Sum256(file.Bytes()))))
	if err := os.MkdirAll(t.in(""), 0o777); err != nil {
		return t, err
	}
	return t, atomicfile.WriteBytes(t.in(jobFile), file.Bytes())
}

func (r *Run) start(ctx context.Context, queue string) (err error) {
	if id, err := os.ReadFile(r.ticket.in(runFile)); err == nil {
		// A run that failed, or that the server has lost, starts again.
		found, err := r.client.DescribeWorkflow(ctx, r.ID, string(id))
		if err == nil && (found.Status == enums.WORKFLOW_EXECUTION_STATUS_RUNNING || found.Status == enums.WORKFLOW_EXECUTION_STATUS_COMPLETED) {
			r.run, r.Attached = r.client.GetWorkflow(ctx, r.ID, string(id)), true
			return nil
		}
	}
	options := client.StartWorkflowOptions{ID: r.ID, TaskQueue: queue, WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING}
	if r.run, err = r.client.ExecuteWorkflow(ctx, options, jobWorkflow, r.ticket); err != nil {
		return err
	}
	return atomicfile.WriteBytes(r.ticket.in(runFile), []byte(r.run.GetRunID()))
}

// Close stops watching. The job goes on.
func (r *Run) Close() { r.client.Close() }

// Wait tells how many clips have ended now and then, and returns the totals with each failed clip's error.
func (r *Run) Wait(ctx context.Context, tell func(done int)) (summary actionrec.Summary, failures []error, err error) {
	ended := make(chan error, 1)
	go func() { ended <- r.result(ctx, &summary) }()
	asking, stop := context.WithCancel(ctx)
	defer stop()
	counts := make(chan int)
	go r.watch(asking, counts)
	for {
		select {
		case done := <-counts:
			tell(done)
		case err := <-ended:
			if err != nil {
				return summary, nil, err
			}
			failures, err = r.collect()
			return summary, failures, err
		}
	}
}

// result waits out a server that is down, and gives a failure without the layers that Temporal wraps it in.
func (r *Run) result(ctx context.Context, summary *actionrec.Summary) error {
	for {
		err := r.run.Get(ctx, summary)
		_, down := errors.AsType[*serviceerror.Unavailable](err)
		_, slow := errors.AsType[*serviceerror.DeadlineExceeded](err)
		if cause, is := errors.AsType[*temporal.ApplicationError](err); is {
			return errors.New(cause.Message())
		} else if ctx.Err() != nil || (!down && !slow && !errors.Is(err, context.DeadlineExceeded)) {
			return err
		}
		time.Sleep(time.Second)
	}
}

// watch skips a count that no worker answers for.
func (r *Run) watch(ctx context.Context, counts chan<- int) {
	for ticks, most := time.Tick(time.Second), 0; ctx.Err() == nil; <-ticks {
		if done := r.count(ctx, r.ID); done > most {
			most = done
			select {
			case counts <- done:
			case <-ctx.Done():
			}
		}
	}
}

func (r *Run) count(ctx context.Context, id string) int {
	var p progress
	if answer, err := r.client.QueryWorkflow(ctx, id, "", progressQuery); err != nil || answer.Get(&p) != nil {
		return 0
	}
	done := p.Made + p.Kept + p.Failed
	for part := range p.Parts {
		done += r.count(ctx, part)
	}
	return done
}

// collect reads the failures, and removes the job's folder.
func (r *Run) collect() (failures []error, err error) {
	entries, _ := os.ReadDir(r.ticket.in("")) // another watcher may have been first
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".failed" {
			continue
		}
		causes, err := os.ReadFile(r.ticket.in(entry.Name()))
		if err != nil {
			return nil, err
		}
		for cause := range strings.SplitSeq(string(causes), "\x00") {
			failures = append(failures, errors.New(cause))
		}
	}
	return failures, os.RemoveAll(r.ticket.in(""))
}
