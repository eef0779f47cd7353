package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// flagsFirst moves a command's flags ahead of its other arguments, where the parser wants them.
func flagsFirst(commands []*cli.Command, arguments []string) ([]string, error) {
	var command *cli.Command
	start := 1
	for ; start < len(arguments); start++ {
		i := slices.IndexFunc(commands, func(c *cli.Command) bool { return c.HasName(arguments[start]) })
		if i < 0 {
			break
		}
		command, commands = commands[i], commands[i].Subcommands
	}
	if command == nil || len(commands) > 0 {
		return arguments, nil
	}

	ordered, rest := slices.Clone(arguments[:start]), []string{"--"}
	for i := start; i < len(arguments); i++ {
		switch argument := arguments[i]; {
		case argument == "--":
			return slices.Concat(ordered, rest, arguments[i+1:]), nil
		case argument == "-h" || argument == "--help":
			return append(arguments[:start:start], argument), nil
		case len(argument) < 2 || argument[0] != '-':
			rest = append(rest, argument)
		case !takesValue(command, strings.TrimLeft(argument, "-")):
			ordered = append(ordered, argument)
		case i+1 == len(arguments):
			return nil, usageError{fmt.Errorf("%s needs a value", argument)}
		default:
			i++
			ordered = append(ordered, argument, arguments[i])
		}
	}
	return append(ordered, rest...), nil
}

func takesValue(command *cli.Command, name string) bool {
	return slices.ContainsFunc(command.Flags, func(flag cli.Flag) bool {
		_, isSwitch := flag.(*cli.BoolFlag)
		return !isSwitch && slices.Contains(flag.Names(), name)
	})
}
