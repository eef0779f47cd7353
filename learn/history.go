package learn

// A History says what a model was trained on, and how well it did. Models from before format 4 have none.
type History struct {
	ClipsByClass map[string]int
	// Right of the Tested clips were named rightly by cross-validation.
	Right, Tested int
	Folds, Groups int
}

// History returns nil where the model does not know its own. The caller must not change it.
func (m *Model) History() *History { return m.content.History }

// WithHistory returns the model with a record of its training.
func (m *Model) WithHistory(clipsByClass map[string]int, v Validation) *Model {
	with := *m
	with.content.History = &History{clipsByClass, v.Predictions.Within(1), len(v.Predictions), v.Folds, v.Groups}
	return &with
}
