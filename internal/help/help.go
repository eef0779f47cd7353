// Package help describes a command line twice from one source: as the text of --help, and as a page of the docs.
package help

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// A Manual is a program with what its commands do not say of themselves.
type Manual struct {
	App *cli.App
	// Jobs list every command, under what users come to do.
	Jobs []Job
	// Examples are by a command's full name, such as "models import".
	Examples map[string][]string
	// LastGroups are the categories of flags that come after all others, in this order.
	LastGroups []string
}

// A Job is a heading for some commands.
type Job struct {
	Title    string
	Commands []string
}

type flag struct{ group, names, meaning, fallback string }

var placeholder = regexp.MustCompile("`([^`]*)`")

func describe(f cli.Flag) (d flag) {
	var names []string
	for _, name := range f.Names() {
		names = append(names, strings.Repeat("-", min(len(name), 2))+name)
	}
	documented := f.(cli.DocGenerationFlag)
	d.names, d.meaning = strings.Join(names, ", "), placeholder.ReplaceAllString(documented.GetUsage(), "$1")
	if value := placeholder.FindStringSubmatch(documented.GetUsage()); value != nil {
		d.names += " " + value[1]
	}
	if documented.TakesValue() {
		d.fallback = strings.Trim(documented.GetDefaultText(), `"`)
	}
	d.group = f.(cli.CategorizableFlag).GetCategory()
	return d
}

// flags are in the order of their declaration within each group.
func (m Manual) flags(c *cli.Command) (all []flag) {
	order := map[string]int{"": -1}
	for i, group := range m.LastGroups {
		order[group] = len(c.Flags) + i
	}
	for i, f := range c.VisibleFlags() {
		if f == cli.HelpFlag {
			continue
		}
		d := describe(f)
		if _, placed := order[d.group]; !placed {
			order[d.group] = i
		}
		all = append(all, d)
	}
	slices.SortStableFunc(all, func(a, b flag) int { return order[a.group] - order[b.group] })
	return all
}

// A named command knows its parents.
type named struct {
	*cli.Command
	path string
}

// leaves returns the commands that do something, for some names at the top.
func (m Manual) leaves(names []string) (all []named) {
	for _, name := range names {
		c := m.App.Command(name)
		if c == nil {
			continue
		}
		if len(c.Subcommands) == 0 {
			all = append(all, named{c, name})
		}
		for _, sub := range c.VisibleCommands() {
			all = append(all, named{sub, name + " " + sub.Name})
		}
	}
	return all
}

// Print writes the help of the program or of one of its commands. It is a [cli.HelpPrinter].
func (m Manual) Print(w io.Writer, _ string, subject any) {
	c, isCommand := subject.(*cli.Command)
	if !isCommand {
		m.printProgram(w)
		return
	}
	path := c.Name
	for _, job := range m.Jobs {
		for _, leaf := range m.leaves(job.Commands) {
			if leaf.Command == c {
				path = leaf.path
			}
		}
	}
	if len(c.Subcommands) > 0 {
		fmt.Fprintf(w, "%s.\n\nCommands:\n", sentence(c.Usage))
		printCommands(w, m.leaves([]string{c.Name}))
		return
	}
	fmt.Fprintf(w, "%s.\n\nUsage:\n  %s\n\nExamples:\n", sentence(c.Usage), strings.TrimSpace(fmt.Sprint(m.App.Name, " ", path, " [flags] ", c.ArgsUsage)))
	for _, example := range m.Examples[path] {
		fmt.Fprintf(w, "  %s\n", example)
	}
	if c.Description != "" {
		fmt.Fprintf(w, "\n%s\n", c.Description)
	}
	flags := m.flags(c)
	for i, f := range flags {
		if i == 0 || f.group != flags[i-1].group {
			fmt.Fprintf(w, "\n%s:\n", sentence(cmp.Or(f.group, "flags")))
		}
		if f.fallback != "" {
			f.meaning += " (default: " + f.fallback + ")"
		}
		fmt.Fprintf(w, "  %-26s  %s\n", f.names, f.meaning)
	}
}

func (m Manual) printProgram(w io.Writer) {
	fmt.Fprintf(w, "%s %s: %s.\n\nFor example:\n  %s\n", m.App.Name, m.App.Version, m.App.Usage, m.Examples[m.Jobs[0].Commands[0]][0])
	for _, job := range m.Jobs {
		fmt.Fprintf(w, "\n%s:\n", job.Title)
		printCommands(w, m.leaves(job.Commands))
	}
	fmt.Fprintf(w, "\n`%s COMMAND --help` gives a command's examples and flags, and --version the version.\n\n%s\n", m.App.Name, m.App.Description)
}

func printCommands(w io.Writer, commands []named) {
	for _, c := range commands {
		fmt.Fprintf(w, "  %-14s %s\n", c.path, c.Usage)
	}
}

func sentence(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
