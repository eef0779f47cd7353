// Command actionrec names the action in a video, and trains models on a user's own clips.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"actionrec/internal/env"
	"actionrec/internal/isolate"
)

// release is the latest in CHANGELOG.md, and names the archive of `make dist`.
const release = "0.4.0"

// commit is set by the Makefile.
var commit string

const exitCodes = `0    success, including an answer of "unknown"
1    failure
2    wrong usage
3    some videos could not be read, and the rest were done
130  interrupted`

// errSomeVideos ends a command whose bad videos have each been reported.
var errSomeVideos = errors.New("some videos could not be read")

type usageError struct{ error }

func usage(c *cli.Context, format string, arguments ...any) error {
	return usageError{fmt.Errorf("%s; see `%s --help`", fmt.Sprintf(format, arguments...), c.Command.HelpName)}
}

func main() {
	isolate.Serve()
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // under nohup, a closed terminal ends nothing
		endings = append(endings, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), endings...)
	context.AfterFunc(ctx, stop) // so that a second signal ends the process at once
	app := newApp()
	arguments := standInForDenseflow(app, os.Args)
	cli.HelpPrinter = manual(app).Print
	arguments, err := flagsFirst(app.Commands, arguments)
	if err == nil {
		err = app.RunContext(ctx, arguments)
	}
	os.Exit(exitCode(ctx, err))
}

func exitCode(ctx context.Context, err error) int {
	_, isUsage := errors.AsType[usageError](err)
	_, isHelp := errors.AsType[cli.ExitCoder](err) // help on a command that does not exist
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		return 130
	case errors.Is(err, errSomeVideos):
		return 3
	}
	complain(err)
	if isUsage || isHelp {
		return 2
	}
	return 1
}

func newApp() *cli.App {
	app := &cli.App{
		Name:        "actionrec",
		HelpName:    "actionrec",
		Version:     strings.TrimSuffix(release+"+"+commit, "+"),
		Usage:       "video in, action out",
		Description: "Exit codes:\n" + indent(exitCodes) + "\n\nEnvironment:\n" + indent(env.Help),
		Commands: []*cli.Command{
			classifyCommand(), searchCommand(), webcamCommand(), serveCommand(), trainCommand(), evalCommand(), ablateCommand(),
			extractCommand(), flowCommand(), workerCommand(), modelsCommand(), doctorCommand(), completionCommand(),
		},
		Action:         needsSubcommand,
		OnUsageError:   onUsageError,
		ExitErrHandler: func(*cli.Context, error) {},
		// A comma may be part of a path or of a layer's name.
		DisableSliceFlagSeparator: true,
	}
	setUp(app.Commands)
	return app
}

func setUp(commands []*cli.Command) {
	for _, command := range commands {
		// Without its help subcommand, a file may be called "help".
		command.OnUsageError, command.HideHelpCommand = onUsageError, true
		setUp(command.Subcommands)
	}
}

func onUsageError(c *cli.Context, err error, _ bool) error { return usage(c, "%v", err) }

func needsSubcommand(c *cli.Context) error {
	if c.Args().Present() {
		return usage(c, "no command %q", c.Args().First())
	}
	if c.Command.Name == c.App.Name {
		return cli.ShowAppHelp(c)
	}
	return cli.ShowSubcommandHelp(c)
}

func indent(text string) string { return "  " + strings.ReplaceAll(text, "\n", "\n  ") }
