package engine

import (
	"context"
	"image"

	"actionrec/flow"
)

// A Solve fills the fields of jobs of one size.
type Solve = func(jobs ...flow.Job) error

// WithFlow is [Engine.Do] for work that solves flow, on whichever device. While a GPU has its pairs, the thread does other work.
func (e *Engine) WithFlow(ctx context.Context, params flow.Params, work func(Solve) error) error {
	if e.FlowDevice != CUDA {
		return e.Compute(ctx, func(buffers *Buffers) error {
			return work(func(jobs ...flow.Job) error { return buffers.solvers.solve(params, jobs) })
		})
	}
	s := e.Shared
	gpu, err := s.flowGPU()
	if err == nil {
		err = s.free.Acquire(ctx, 1)
	}
	if err != nil {
		return err
	}
	defer s.free.Release(1)
	return work(func(jobs ...flow.Job) error {
		s.free.Release(1)
		defer s.free.Acquire(context.Background(), 1) //nolint:errcheck // it fails only when its context ends
		return gpu.Solve(params, jobs...)
	})
}

func (s *Shared) flowGPU() (_ *flow.GPU, err error) {
	s.opening.Lock()
	defer s.opening.Unlock()
	if s.gpu == nil {
		s.gpu, err = flow.OpenGPU()
	}
	return s.gpu, err
}

// keptSolvers are a thread's last two, the newer first, since a recipe's stacks and its trajectories take turns.
type keptSolvers [2]struct {
	*flow.Solver
	params flow.Params
}

func (k *keptSolvers) get(params flow.Params, size image.Point) (_ *flow.Solver, err error) {
	fits := func() bool { return k[0].Solver != nil && k[0].Size() == size && k[0].params == params }
	if !fits() {
		k[0], k[1] = k[1], k[0]
	}
	if !fits() {
		k[0].params = params
		k[0].Solver, err = flow.NewSolver(params, size.X, size.Y)
	}
	return k[0].Solver, err
}

func (k *keptSolvers) solve(params flow.Params, jobs []flow.Job) error {
	solver, err := k.get(params, jobs[0].From.Rect.Size())
	if err != nil {
		return err
	}
	for i, job := range jobs {
		if i > 0 && jobs[i-1].To == job.From {
			solver.Next(job.Field, job.To)
		} else {
			solver.Solve(job.Field, job.From, job.To)
		}
	}
	return nil
}
