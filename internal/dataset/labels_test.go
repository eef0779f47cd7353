package dataset

import (
	"slices"
	"strings"
	"testing"
)

func TestTypedLabels(t *testing.T) {
	for _, text := range []string{
		"jump,push ups", "jump; push ups", "jump\r\n\r\npush ups\n", "jump,\npush ups", "jump，push ups", "jump、push ups", "jump\tpush ups", "jump|push ups",
		`jump\npush ups`, `["jump", "push ups"]`, `['jump', 'push ups']`, `"jump","push ups"`, "[jump, push ups]",
		"jump / push ups", "(jump, push ups)", "{'jump', 'push ups'}", `labels = ["jump", "push ups"]`, "labels: jump, push ups", "- jump\n- push ups",
	} {
		if got, err := SplitLabels(text); err != nil || !slices.Equal(got, []string{"jump", "push ups"}) {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"sit/stand": "sit/stand", "sit/run/jump": "sit|run|jump", "cut / slice, run": "cut / slice|run", `"cut / slice"`: "cut / slice",
		"(fast) run, jump (high)": "(fast) run|jump (high)", "(hurling (sport), run)": "hurling (sport)|run",
	} {
		if got, err := SplitLabels(text); err != nil || strings.Join(got, "|") != want {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
	if got, _ := SplitLabels(`"sit, stand",rock 'n' roll,,"air" guitar`); !slices.Equal(got, []string{"sit, stand", "rock 'n' roll", "", `"air" guitar`}) {
		t.Errorf("%q", got)
	}
}

func TestFilesOfLabels(t *testing.T) {
	t.Chdir(t.TempDir())
	for file, want := range map[string]string{
		"a.txt jump, push ups\n":                                  "jump/push ups",
		"a.txt sit, stand\n\nrun, stop\n":                         "sit, stand/run, stop",
		"a.txt \"sit, stand\"\n":                                  "sit, stand",
		"a.txt exercise\ndance, class\n100 m sprint":              "exercise/dance, class/100 m sprint",
		"a.txt 1 jump\r\n2 push ups\r\n":                          "jump/push ups",
		"a.py labels = ['run', 'jump']\n":                         "run/jump",
		"a.js const NAMES = [\n  'run',\n  'jump',\n];\n":         "run/jump",
		"a.txt labels:\n  - run\n  - sit, stand\n":                "run/sit, stand",
		"a.md * run\n* \"jump\"\n":                                "run/jump",
		"a.csv label\njump\n\"sit, stand\"\n":                     "jump/sit, stand",
		"a.csv jump,\npush ups,\n":                                "jump/push ups",
		"a.csv id,name\n7,jump\n9,push ups\n":                     "jump/push ups",
		"a.csv 0;jump\n1;push ups\n":                              "jump/push ups",
		"a.csv Clips\n\npath,label\na,jump\nb,jump\nc,push ups\n": "jump/push ups",
		"a.tsv class\tname\n1\tjump\n2\tpush ups\n":               "jump/push ups",
		"a.json [\n\"jump\",\n\"sit, stand\"\n]":                  "jump/sit, stand",
		`a.json {"id2label": {"10": "push ups", "9": "jump"}}`:    "jump/push ups",
		`a.json {"run": 0, "jump": 1}`:                            "run/jump",
	} {
		name, text, _ := strings.Cut(file, " ")
		if got, err := ReadLabels(put(t, name, text)); err != nil || strings.Join(got, "/") != want {
			t.Errorf("%q: got %q, %v", file, got, err)
		}
	}
	for file, want := range map[string]string{
		"a.json [\"jump\",":                  "not valid JSON",
		`a.json [{"a": 1}]`:                  "not a list of labels",
		"a.txt {\n\"jump\",\n":               `"{" is not a label`,
		"a.txt ski (slalom, downhill), run":  "leaves a bracket open",
		"a.py names = {0: 'run', 1: 'jump'}": "is not a label",
		"a.txt My actions:\n- run\n":         "is not a label",
		"a.csv jump,high\nrun,fast\n":        "several columns",
		"a.csv path,label\na,1\nb,2\n":       "labels are numbers",
		"a.yaml names:\n- jump\n- run\n":     "YAML",
	} {
		name, text, _ := strings.Cut(file, " ")
		if got, err := ReadLabels(put(t, name, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %q, %v", file, got, err)
		}
	}
}

func FuzzLabels(f *testing.F) {
	f.Add("id,name\n1,\"a, b\"\n", ".csv")
	f.Add(`['a'; "b"]`, ".txt")
	f.Fuzz(func(t *testing.T, text, extension string) {
		labels, err := labelsIn(strings.Split(text, "\n"), extension)
		if err == nil && len(strings.Join(labels, "")) > 3*len(text) {
			t.Errorf("%q grew to %q", text, labels)
		}
	})
}
