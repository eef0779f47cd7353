// Package svm solves the duals of support vector machines, given their Gram matrices.
package svm

// A Status says how a solver ended.
type Status struct {
	Converged bool
	Steps     int     // pairs for [SMO], rounds for [Descend], and passes over the samples for [Joint]
	Violation float64 // the largest violation of the optimality conditions that remained
}
