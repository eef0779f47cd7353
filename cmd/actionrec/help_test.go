package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"

	"actionrec/internal/help"
)

const generatedBelow = "<!-- `make manual` writes the rest of this page. -->\n\n"

func TestTheReferenceIsCurrent(t *testing.T) {
	const path = "../../docs/commands.md"
	head, got, _ := strings.Cut(string(must(os.ReadFile(path))), generatedBelow)
	want := manual(newApp()).Markdown()
	if os.Getenv("ACTIONREC_WRITE_REFERENCE") != "" {
		put(path, []byte(head+generatedBelow+want))
	} else if got != want {
		t.Error("docs/commands.md differs from the program: run `make manual`")
	}
}

func TestEveryCommandHasAJobAndExamplesWithItsOwnFlags(t *testing.T) {
	m := manual(newApp())
	helpOf := func(c *cli.Command) string {
		var text strings.Builder
		m.Print(&text, "", c)
		return text.String()
	}
	var check func(path string, c *cli.Command)
	check = func(path string, c *cli.Command) {
		for _, sub := range c.Subcommands {
			check(path+" "+sub.Name, sub)
		}
		if examples := m.Examples[path]; len(c.Subcommands) == 0 && (examples == nil || !strings.Contains(helpOf(c), examples[0])) {
			t.Errorf("%s shows no example:\n%s", path, helpOf(c))
		}
		for _, word := range strings.Fields(strings.Join(m.Examples[path], " ")) {
			if word[0] == '-' && !slices.ContainsFunc(c.Flags, func(f cli.Flag) bool { return slices.Contains(f.Names(), strings.TrimLeft(word, "-")) }) {
				t.Errorf("%s has no flag %s", path, word)
			}
		}
	}
	for _, c := range m.App.Commands {
		if check(c.Name, c); !slices.ContainsFunc(m.Jobs, func(job help.Job) bool { return slices.Contains(job.Commands, c.Name) }) {
			t.Errorf("%s belongs to no job", c.Name)
		}
	}
	out, _ := command(t, 0, "train", "--help")
	if !slices.IsSorted([]int{0, strings.Index(out, "Examples:"), strings.Index(out, "--out"), strings.Index(out, "--threads"), strings.Index(out, "--lambda")}) {
		t.Errorf("the common flags are not first:\n%s", out)
	}
}
