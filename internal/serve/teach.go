package serve

import (
	"net/http"

	"actionrec"
	"actionrec/internal/engine"
	"actionrec/learn"
	"actionrec/video"
)

const maxTaughtVideos = 300

// picture checks a clip, and gives a small frame from its middle.
func (s *Server) picture(w http.ResponseWriter, r *http.Request) error {
	run, err := engine.New(s.Labels.Options)
	if err != nil {
		return err
	}
	return s.withVideo(r, func(clip upload) error {
		var shown actionrec.Preview
		plan := video.Plan{Samples: 1, NearKeyFrames: true, Colour: []video.Size{{ShortSide: 90}}}
		err := run.FanOut(r.Context(), actionrec.Clip{Path: clip.path()}, []video.Plan{plan}, 1, func(sample video.Sample) engine.Task {
			shown.Frame = sample.Colour[0]
			return nil
		})
		if err != nil {
			return err
		}
		m, err := message{Kind: "picture"}.with(shown)
		if err != nil {
			return err
		}
		return reply(w, m)
	})
}

// train sends its progress, and then the model's name on the shelf, as lines.
func (s *Server) train(w http.ResponseWriter, r *http.Request) error {
	parts, err := receiveParts(r, maxTaughtVideos, isOfALesson)
	defer parts.close()
	if err != nil {
		return err
	}
	lesson, err := lessonOf(parts)
	if err != nil {
		return badRequest(err)
	}
	out := lineWriter{ResponseWriter: w}
	options := actionrec.TrainOptions{Options: s.Training, Progress: func(stage string, done, total int) {
		// A client that has left ends the context.
		_ = out.send(map[string]any{"kind": "progress", "stage": stage, "share": float64(done) / float64(max(total, 1))})
	}}
	return s.finish(r, &out, s.inTurn(r.Context(), func() error {
		model, report, err := lesson.learn(r.Context(), options)
		if learn.IsLabelError(err) {
			return badRequest(parts.named(err))
		} else if err != nil {
			return parts.blame(err)
		}
		recognizer, err := actionrec.NewRecognizer(model, s.Labels.Options)
		if err != nil {
			return err
		}
		return out.send(map[string]string{"kind": "trained", "id": s.shelve(choice{recognizer, model}), "report": report})
	}))
}
