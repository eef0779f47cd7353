package main

import (
	"actionrec"
	"actionrec/internal/env"
)

// useCache has features kept in the user's cache. Where there can be none, it says what that costs.
func useCache(options *actionrec.Options, cost string) (err error) {
	if options.FeatureLimit, err = env.FeatureLimit(); err != nil {
		return err
	}
	if options.Features, err = env.Features(); err != nil {
		note("%s: %v", cost, err)
		options.Features = ""
	}
	return nil
}
