// Package answer is the form in which the commands and the server give their results.
package answer

import (
	"encoding/json"
	"io"

	"actionrec"
)

// A Style says how much of a result is given.
type Style struct {
	Top      int
	NoReject bool
}

// Recognizer returns the one to ask: where the best class is wanted whatever it is, there is no second opinion.
func (s Style) Recognizer(r *actionrec.Recognizer) *actionrec.Recognizer {
	if s.NoReject {
		return r.Alone()
	}
	return r
}

// Apply returns the result as it is to be shown.
func (s Style) Apply(r actionrec.Result) actionrec.Result {
	if r.Top = r.Top[:min(s.Top, len(r.Top))]; s.NoReject {
		r.Label, r.Doubt = r.Top[0].Label, ""
	}
	return r
}

// An Answer is one line of `classify --json`.
type Answer struct {
	Video    string               `json:"video"`
	Start    float64              `json:"start,omitempty"`
	End      float64              `json:"end,omitempty"`
	Time     *float64             `json:"time,omitempty"`
	Label    string               `json:"label"`
	Score    float64              `json:"score"` // of the best class
	By       string               `json:"by,omitempty"`
	Box      actionrec.Box        `json:"box,omitzero"`
	Top      []actionrec.Guess    `json:"top"`
	Evidence []actionrec.Evidence `json:"evidence,omitempty"`
}

// Answer returns a clip's line.
func (s Style) Answer(clip actionrec.Clip, r actionrec.Result) Answer {
	r = s.Apply(r)
	return Answer{Video: clip.Path, Start: clip.Start, End: clip.End, Label: r.Label, Score: r.Top[0].Score, By: r.By, Box: r.Box, Top: r.Top}
}

// WriteLine writes a value as one line of JSON.
func WriteLine(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
