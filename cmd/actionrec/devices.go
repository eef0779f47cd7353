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
		return &cli.StringFlag{Category: "devices", Name: name, Usage: help, DefaultText: "cpu", Action: func(c *cli.Context, value string) error {
			device := engine.Device(value)
			if err := device.Validate(); err != nil {
				return usage(c, "%v", err)
			}
			chooseDevices(c, options)
			err := options.CheckDevices()
			if err == nil && name == "device" && options.CNNDevice == engine.CUDA && device == engine.CUDA && options.FlowDevice == "" {
				note("Flow stays on the CPU: only the networks run on a GPU.")
			}
			return err
		}}
	}
	return []cli.Flag{
		flag("device", "run the networks on `DEVICE`: cpu, or cuda. Flow has no GPU kernels"),
		flag("cnn-device", "the networks' `DEVICE` alone"),
		flag("flow-device", "flow's `DEVICE` alone: only cpu"),
	}
}

// chooseDevices takes --device to mean the networks or, for the command that runs none, flow.
func chooseDevices(c *cli.Context, options *actionrec.Options) {
	either := func(flag string) engine.Device {
		return engine.Device(cmp.Or(c.String(flag), c.String("device")))
	}
	if c.Command.Name == "flow" {
		options.FlowDevice = either("flow-device")
	} else {
		options.FlowDevice, options.CNNDevice = engine.Device(c.String("flow-device")), either("cnn-device")
	}
}
