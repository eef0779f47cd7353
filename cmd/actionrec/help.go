package main

import (
	"github.com/urfave/cli/v2"

	"actionrec/internal/help"
)

// manual orders the commands as the guides do, and puts the researchers' flags last.
func manual(app *cli.App) help.Manual {
	return help.Manual{
		App: app,
		Jobs: []help.Job{
			{Title: "Name, sort and search videos", Commands: []string{"classify", "search", "serve"}},
			{Title: "Teach it your own actions", Commands: []string{"train", "eval"}},
			{Title: "Watch a camera", Commands: []string{"webcam"}},
			{Title: "Extract features and flow for research", Commands: []string{"extract", "flow", "ablate", "worker"}},
			{Title: "Look after the installation", Commands: []string{"models", "doctor", "completion"}},
		},
		LastGroups: []string{"inputs", thisMachine, "many machines", "recipe", "pooling", "classifier", "as in denseflow"},
		Examples: map[string][]string{
			"classify": {
				"actionrec classify clip.mp4",
				"actionrec classify --csv videos > answers.csv",
				`actionrec classify --labels "juggling,walking a dog" clip.mp4`,
				"actionrec classify --timeline --model my.model recording.mp4",
			},
			"search":        {`actionrec search "someone falls over" recordings`, "actionrec search --like clip.mp4 recordings"},
			"serve":         {"actionrec serve", "actionrec serve --model my.model --addr 127.0.0.1:9000"},
			"train":         {"actionrec train clips -o my.model", "actionrec train events.csv --recordings -o my.model"},
			"eval":          {"actionrec eval newclips --model my.model", "actionrec eval clips --folds"},
			"webcam":        {"actionrec webcam", "actionrec webcam --source recording.mp4 --model my.model"},
			"extract":       {"actionrec extract clips --out features"},
			"flow":          {"actionrec flow clips --out flow --preset fast"},
			"ablate":        {"actionrec ablate clips --negatives other --out ablation"},
			"worker":        {"actionrec worker --temporal HOST:7233 --root /data"},
			"models list":   {"actionrec models list"},
			"models pull":   {"actionrec models pull resnet18"},
			"models import": {"actionrec models import mynet n.onnx"},
			"models info":   {"actionrec models info my.model"},
			"doctor":        {"actionrec doctor"},
			"completion":    {"source <(actionrec completion bash)"},
		},
	}
}
