package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"net/url"
	"os"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"actionrec"
	"actionrec/decode"
	"actionrec/internal/answer"
	"actionrec/video"
)

type webcamOptions struct {
	recognizeOptions
	source string
	json   bool
	region actionrec.Box
	stream decode.StreamOptions
	liveEvents
}

func webcamCommand() *cli.Command {
	var o webcamOptions
	return &cli.Command{
		Name:        "webcam",
		Usage:       "name the action in front of a camera, live",
		Description: "In a terminal it keeps the best classes on screen. Piped, it prints a line of JSON five times a second. Ctrl-C ends it.",
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "source", Value: "/dev/video0", Usage: "a camera's number or `DEVICE`, a stream's URL, or a file to play in real time", Destination: &o.source},
			&cli.DurationFlag{Name: "reconnect", Value: decode.DefaultReconnect, Usage: "keep trying for `TIME` after a stream drops", Destination: &o.stream.Reconnect},
			&cli.BoolFlag{Name: "insecure", Usage: "accept any certificate from a stream, such as one that a camera signed itself", Destination: &o.stream.Insecure},
			&cli.BoolFlag{Name: "json", Usage: "print JSON in a terminal too", Destination: &o.json},
			regionFlag(&o.region),
		}, append(o.eventFlags(), o.flags()...)...),
		Action: func(c *cli.Context) error {
			if c.Args().Present() || o.source == "" {
				return usage(c, "name a camera, a URL or a file with --source")
			}
			return o.run(c)
		},
	}
}

var (
	cameraNumber = regexp.MustCompile(`^\d+$`)
	cameraDevice = regexp.MustCompile(`^/dev/(video|v4l/)`)
	streamScheme = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+]*://`)
)

// feed returns the source's frames, and a name for it that holds no password.
func (o *webcamOptions) feed(c *cli.Context) (feed video.Feed, name string, err error) {
	info, _ := os.Stat(o.source) // whoever opens it says what is wrong
	switch absent := info == nil; {
	case absent && streamScheme.MatchString(o.source):
		address, err := url.Parse(o.source)
		// A / in a password ends the host early, and would leave the rest of it in the name.
		if err != nil || strings.Contains(address.EscapedPath(), "@") || (address.User == nil && address.Port() != "" && strings.Contains(address.Fragment, "@")) {
			return nil, "", usage(c, "--source is not a valid URL; write any /, #, %% or @ in its password or path as %%2F, %%23, %%25 or %%40")
		}
		name := decode.StreamName(address)
		o.stream.Dropped = func() {
			note("%s: the stream broke off. Reconnecting.", name)
			_ = o.announcer.Break() // output that has failed fails the next event too
		}
		return o.stream.Stream(address), name, nil
	case absent && cameraNumber.MatchString(o.source):
		o.source = "/dev/video" + o.source
		fallthrough
	case cameraDevice.MatchString(o.source) || (!absent && info.Mode()&os.ModeCharDevice != 0):
		return decode.Camera(o.source), o.source, nil
	}
	return decode.Playback(video.Source{Path: o.source}, cmp.Or(o.Threads, runtime.GOMAXPROCS(0))), o.source, nil
}

func (o *webcamOptions) run(c *cli.Context) error {
	feed, name, err := o.feed(c)
	if err != nil {
		return err
	}
	stop, err := o.startEvents(c, name)
	if err != nil {
		return err
	}
	defer stop()
	recognizer, err := o.open(c)
	if err != nil {
		return err
	}
	defer recognizer.Close()
	tell := func(u actionrec.Update) error {
		line := o.Answer(actionrec.Clip{Path: name}, u.Result)
		line.Time = new(math.Round(1000*u.Time) / 1000)
		return answer.WriteLine(os.Stdout, line)
	}
	if o.events {
		tell = func(u actionrec.Update) error { return o.announcer.See(o.Apply(u.Result).Label, u.Time, time.Now()) }
	} else if !o.json && term.IsTerminal(int(os.Stdout.Fd())) {
		tell = o.board(os.Stdout)
	}
	err = recognizer.Watch(c.Context, feed.Within(o.region), actionrec.SlideOptions{NoReject: o.NoReject, Tell: tell})
	if errors.Is(err, decode.ErrCertificate) {
		err = fmt.Errorf("%w; if the camera signs its own, add --insecure", err)
	}
	return cmp.Or(err, o.announcer.Break())
}

// board draws each update over the one before.
func (o *webcamOptions) board(out io.Writer) func(actionrec.Update) error {
	const barWidth, noWrap, wrap, clearBelow = 24, "\x1b[?7l", "\x1b[?7h", "\x1b[J"
	up := ""
	return func(u actionrec.Update) error {
		r := o.Apply(u.Result)
		text := fmt.Sprintf("%s  \x1b[1m%s\x1b[0m%s\n", clock(u.Time)[:8], plain(r.Label), byline(r.By))
		for _, guess := range r.Top {
			filled := int(math.Round(barWidth * guess.Probability))
			text += fmt.Sprintf("  %s%s %5.1f%%  %s\n", strings.Repeat("█", filled), strings.Repeat("·", barWidth-filled), 100*guess.Probability, plain(guess.Label))
		}
		_, err := io.WriteString(out, up+"\r"+clearBelow+noWrap+text+wrap)
		up = fmt.Sprintf("\x1b[%dA", 1+len(r.Top))
		return err
	}
}
