package main

import (
	"cmp"

	"actionrec/internal/engine"

	"github.com/urfave/cli/v2"

	"actionrec"
)

// deviceFlags fail before any work where a device cannot be used.
func deviceFlags(options *actionrec.Options) []cli.Flag {
	flag := func(name, help string) cli.Flag {
		return &cli.StringFlag{Category: thisMachine, Name: name, Usage: help, DefaultText: "cpu", Action: func(c *cli.Context, value string) error {
			device := engine.Device(value)
			if err := device.Validate(); err != nil {
				return usage(c, "%v", err)
			}
			chooseDevices(c, options)
			return options.CheckDevices()
		}}
	}
	return []cli.Flag{
		flag("device", "run flow and the networks on `DEVICE`: cpu, or cuda for an NVIDIA GPU"),
		flag("cnn-device", "run only the networks on `DEVICE`"),
		flag("flow-device", "run only flow on `DEVICE`"),
	}
}

// chooseDevices lets a stage's own flag overrule --device. The flow command runs no network, and so needs no runtime for one.
func chooseDevices(c *cli.Context, options *actionrec.Options) {
	either := func(flag string) engine.Device {
		return engine.Device(cmp.Or(c.String(flag), c.String("device")))
	}
	if options.FlowDevice = either("flow-device"); c.Command.Name != "flow" {
		options.CNNDevice = either("cnn-device")
	}
}
