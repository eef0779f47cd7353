package main

import (
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"actionrec"
	"actionrec/internal/env"
	"actionrec/internal/isolate"
	"actionrec/internal/serve"
)

type serveOptions struct {
	recognizeOptions
	serve.Access
	pool      isolate.Pool
	maxUpload int
	region    actionrec.Box
}

func serveCommand() *cli.Command {
	var o serveOptions
	return &cli.Command{
		Name:        "serve",
		Usage:       "open a page for videos, the camera and teaching, and an HTTP API",
		Description: "Programs POST a video to /v1/classify or /v1/timeline, as the body or as the multipart field \"video\". GET /healthz is the health check.",
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "addr", Value: "127.0.0.1:8080", Usage: "listen on `HOST:PORT`; beyond loopback it needs a token", Destination: &o.Address},
			&cli.StringFlag{Name: "token", EnvVars: []string{env.Token}, Usage: "ask clients for this `SECRET`", Destination: &o.Token, DefaultText: "none"},
			&cli.StringSliceFlag{Name: "allow-origin", Usage: "let the pages of `SITE`, such as https://example.org, call /v1; repeat it for more"},
			&cli.StringFlag{Name: "tls-cert", Usage: "serve HTTPS with the certificate in `FILE`", Destination: &o.Certificate},
			&cli.StringFlag{Name: "tls-key", Usage: "the certificate's private key is in `FILE`", Destination: &o.Key},
			&cli.IntFlag{Name: "max-upload", Value: 1024, Usage: "refuse an upload of more than `MB`", Destination: &o.maxUpload, Action: atLeastOne("max-upload")},
			regionFlag(&o.region),
			timeoutFlag(&o.pool),
		}, o.flags()),
		Action: func(c *cli.Context) error {
			if c.Args().Present() {
				return usage(c, "serve takes no videos: drop them on its page")
			}
			for _, site := range c.StringSlice("allow-origin") {
				if err := o.AllowOrigin(site); err != nil {
					return usage(c, "--allow-origin: %v", err)
				}
			}
			if err := o.Validate(); err != nil {
				return usage(c, "%v", err)
			}
			return o.run(c)
		},
	}
}

func (o *serveOptions) run(c *cli.Context) error {
	listener, err := o.Listen()
	if err != nil {
		return err
	}
	defer listener.Close()
	defer shareAndIsolate(&o.Options, &o.pool)()
	o.Decoder = o.Decoder.Within(o.region)
	downloads := serve.WatchDownloads(&o.Store)
	recognizer, err := o.open(c)
	if err == nil {
		err = recognizer.Load(c.Context)
	}
	if err != nil {
		return err
	}
	if o.Exposed() && o.Certificate == "" {
		note("Without --tls-cert, the token and the videos cross the network unencrypted, and browsers will not give their camera.")
	}
	training := o.Options
	// The cache knows only a clip's own region, and would give these features to a command that has none.
	if o.region == (actionrec.Box{}) {
		if err := useCache(&training, "Training in the page will read every video each time"); err != nil {
			return err
		}
	}
	fmt.Printf("Listening on %s\n", o.URL(listener))
	o.labels.Options = o.Options
	settings := serve.Settings{
		Access: o.Access, Style: o.Style, Labels: o.labels.LabelOptions, Training: training,
		MaxUpload: int64(o.maxUpload) << 20, Downloads: downloads, Complain: complain,
	}
	return serve.New(recognizer, settings).Serve(c.Context, listener)
}
