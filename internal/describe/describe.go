// Package describe says what a model is, for people and for programs.
package describe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"actionrec/flow"
	"actionrec/learn"
	"actionrec/recipe"
	"actionrec/sequence"
	"actionrec/video"
)

// A Model leaves out its clips and its validation where its file does not hold them.
type Model struct {
	// Recordings marks a model of annotated recordings, whose clips are its events.
	Recordings bool        `json:"recordings,omitzero"`
	Classes    []Class     `json:"classes"`
	Clips      int         `json:"clips,omitzero"`
	Validation *Validation `json:"cross_validation,omitzero"`
	Networks   []Network   `json:"networks"`
	// Recipe has the names that stored features' settings do.
	Recipe recipe.Recipe `json:"recipe"`
}

// A Class is an action, and how many clips taught it.
type Class struct {
	Label string `json:"label"`
	Clips int    `json:"clips,omitzero"`
}

// A Validation is the accuracy that training measured.
type Validation struct {
	Accuracy float64 `json:"accuracy"`
	Right    int     `json:"right"`
	Tested   int     `json:"tested"`
	Folds    int     `json:"folds"`
	Groups   int     `json:"groups"`
}

// A Network is one that the model needs.
type Network struct {
	Name     string `json:"name"`
	Digest   string `json:"sha256"`
	Imported bool   `json:"imported"`
}

// Of describes a model.
func Of(model *learn.Model) Model {
	m, history := Model{Recordings: model.Sequence() != nil, Recipe: model.Recipe(), Networks: []Network{}}, cmp.Or(model.History(), &learn.History{})
	for _, class := range model.Classes() {
		m.Classes, m.Clips = append(m.Classes, Class{class, history.ClipsByClass[class]}), m.Clips+history.ClipsByClass[class]
	}
	if h := history; h.Tested > 0 {
		m.Validation = &Validation{float64(h.Right) / float64(h.Tested), h.Right, h.Tested, h.Folds, h.Groups}
	}
	for _, s := range m.Recipe.Streams {
		if n := (Network{s.Network.Name, s.Network.Digest, s.Network.Imported}); n.Name != "" && !slices.Contains(m.Networks, n) {
			m.Networks = append(m.Networks, n)
		}
	}
	return m
}

// Lines returns the description as text.
func (m Model) Lines() (lines []string) {
	add := func(format string, arguments ...any) { lines = append(lines, fmt.Sprintf(format, arguments...)) }
	if m.Clips > 0 {
		add("%d classes, from %d %s:", len(m.Classes), m.Clips, map[bool]string{false: "clips", true: "events of annotated recordings"}[m.Recordings])
	} else {
		add("%d classes:", len(m.Classes))
	}
	for _, class := range m.Classes {
		if class.Clips > 0 {
			add("%7d  %s", class.Clips, class.Label)
		} else {
			add("  %s", class.Label)
		}
	}
	if v := m.Validation; v != nil {
		add("Cross-validated accuracy: %.1f%% (%d of %d clips; %d folds of %d groups)", 100*v.Accuracy, v.Right, v.Tested, v.Folds, v.Groups)
	} else {
		add("Cross-validated accuracy: not recorded")
	}
	r := m.Recipe
	samples, classifier := fmt.Sprint(r.Samples, " samples"), classifierOf(r.Classifier)
	if m.Recordings {
		samples, classifier = fmt.Sprint(sequence.Rate, " samples a second"), "a perceptron, with learnt durations and transitions"
	}
	if add("Recipe:"); !r.ReadsBags() {
		add("  %s of %s", samples, map[bool]string{false: "the whole frame", true: "the box that holds the action"}[r.Follow])
	}
	if r.StopsEarly() {
		add("  the networks stop after %d of them at a score of %g", r.Stop.Samples, r.Stop.Score)
	}
	if f := r.Flow; f.Pairs > 0 {
		add("  flow: %d pairs, %.3g s apart, at %s, by the %s solver", f.Pairs, f.Interval, sizeOf(f.Size), solverOf(f.Solver))
	}
	for _, s := range r.Streams {
		add("  %s: %s", s.FileStem(), sourceOf(s))
	}
	add("  pooling: %s; classifier: %s", r.Pooling.Method, classifier)
	for _, n := range m.Networks {
		add("Network %s: %s, SHA-256 %s", n.Name, map[bool]string{false: "built in", true: "imported"}[n.Imported], n.Digest)
	}
	return lines
}

func sizeOf(s video.Size) string {
	switch {
	case s.Area > 0:
		return fmt.Sprintf("about %d pixels", s.Area)
	case s.ShortSide > 0:
		return fmt.Sprintf("a shorter side of %d", s.ShortSide)
	}
	return fmt.Sprintf("%dx%d", s.Width, s.Height)
}

func solverOf(params flow.Params) string {
	return cmp.Or(map[flow.Params]string{flow.Fast(): "fast", flow.OpenCV(): "opencv", flow.Denseflow(): "denseflow"}[params], "model's own")
}

func sourceOf(s recipe.Stream) string {
	switch {
	case s.Input == recipe.Bags:
		return fmt.Sprintf("your own features, of %d values", s.Length)
	case s.IsMotion():
		return fmt.Sprintf("a vocabulary of %d", s.Vocabulary.Size())
	}
	parts := []string{s.Network.Name + map[bool]string{false: " in float", true: " in 8 bits"}[s.Ranges != nil]}
	if !s.ReadsFlow() {
		parts = append(parts, "at "+sizeOf(s.Size))
	}
	if s.Crop > 0 {
		parts = append(parts, fmt.Sprintf("on the centre %d px", s.Crop))
	}
	if snippet := s.Network.Snippet; snippet.Length > 0 {
		parts = append(parts, fmt.Sprintf("%d frames at a stride of %d", snippet.Length, snippet.Stride))
	}
	return strings.Join(parts, ", ")
}

func classifierOf(c recipe.Classifier) string {
	text := cmp.Or(string(c.Scheme), "one-versus-rest") + map[bool]string{false: ", linear", true: ", RBF"}[c.RBF]
	if c.Graph.Kind != "" {
		text += fmt.Sprintf(", with the %s graph", c.Graph.Kind)
	}
	return text
}
