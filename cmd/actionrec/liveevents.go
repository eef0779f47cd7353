package main

import (
	"bytes"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"actionrec/events"
	"actionrec/internal/answer"
	"actionrec/internal/webhook"
)

// liveEvents is the part of webcam that reports events.
type liveEvents struct {
	events    bool
	webhook   string
	announcer events.Announcer
}

func (o *liveEvents) eventFlags() []cli.Flag {
	const category = "events"
	return []cli.Flag{
		&cli.BoolFlag{Category: category, Name: "events", Usage: "print only a line of JSON when an event starts, and one when it ends", Destination: &o.events},
		&cli.StringFlag{Category: category, Name: "webhook", Usage: "also post each of those lines to `URL`", Destination: &o.webhook},
		minDurationFlag(category, &o.announcer.Least),
	}
}

// webhookGrace is how long the last messages may take, once the video has ended.
const webhookGrace = 5 * time.Second

// startEvents readies the announcer. The caller must call stop, unless there is an error.
func (o *liveEvents) startEvents(c *cli.Context, video string) (stop func(), err error) {
	post, stop := func([]byte) {}, func() {}
	if o.events = o.events || countSet(c, "webhook", "min-duration") > 0; c.IsSet("webhook") {
		hook, err := webhook.Start(o.webhook, complain)
		if err != nil {
			return nil, usage(c, "%v", err)
		}
		post, stop = hook.Post, func() { hook.Close(webhookGrace) }
	}
	o.announcer.Video, o.announcer.Send = video, func(n events.Notice) error {
		var line bytes.Buffer
		if err := answer.WriteLine(&line, n); err != nil {
			return err
		}
		post(line.Bytes())
		_, err := os.Stdout.Write(line.Bytes())
		return err
	}
	return stop, nil
}
