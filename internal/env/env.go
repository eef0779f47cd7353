// Package env reads every environment variable that the product honours.
package env

import (
	"cmp"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Help describes the variables.
const Help = `ACTIONREC_CACHE   folder for downloads, built graphs and features (default ~/.cache/actionrec)
ACTIONREC_KEEP_GB gigabytes of features that the cache keeps (default 20)
ACTIONREC_MODELS  folder for network weights (default: models, in the cache)
ACTIONREC_TOKEN   the secret that serve asks its clients for
HF_ENDPOINT       mirror to download weights from (default https://huggingface.co)
HF_HUB_OFFLINE    1 forbids downloads
HF_TOKEN          access token to send with downloads`

// Token names the variable that keeps the server's secret off the command line, where other users can read it.
const Token = "ACTIONREC_TOKEN"

// Cache returns the folder for files that can be made again.
func Cache() (string, error) {
	if dir := os.Getenv("ACTIONREC_CACHE"); dir != "" {
		return dir, nil
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		// Services and `env -i` have no HOME, but their user still has a home.
		account, lookupErr := user.Current()
		if lookupErr != nil {
			return "", fmt.Errorf("no cache folder (%w): set ACTIONREC_CACHE", err)
		}
		dir = filepath.Join(account.HomeDir, ".cache")
	}
	return filepath.Join(dir, "actionrec"), nil
}

// Features returns the folder where training keeps features for the next run.
func Features() (string, error) {
	cache, err := Cache()
	if err != nil {
		return "", err
	}
	// They describe the user's videos, so they are for the user alone.
	dir := filepath.Join(cache, "features")
	if err := os.MkdirAll(cache, 0o777); err != nil {
		return "", err
	}
	return dir, os.MkdirAll(dir, 0o700)
}

// FeatureLimit returns how many bytes the folder of [Features] may hold. The default suits the most clips that training takes.
func FeatureLimit() (int64, error) {
	text := cmp.Or(strings.TrimSpace(os.Getenv("ACTIONREC_KEEP_GB")), "20")
	gigabytes, err := strconv.ParseFloat(text, 64)
	if err != nil || !(gigabytes >= 0 && gigabytes < 1e9) {
		return 0, fmt.Errorf("ACTIONREC_KEEP_GB is %q, and must be a number of gigabytes, such as 20 or 0.5", text)
	}
	return max(int64(gigabytes*1e9), 1), nil
}

// Models returns the folder that the user chose for weights, if any.
func Models() string { return os.Getenv("ACTIONREC_MODELS") }

// Hub returns the address that weights are downloaded from.
func Hub() string {
	return strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
}

// HubToken returns the user's access token for [Hub], if any.
func HubToken() string { return strings.TrimSpace(os.Getenv("HF_TOKEN")) }

// Offline reports whether downloads are forbidden, by the words that Hugging Face's client accepts.
func Offline() bool {
	return slices.Contains([]string{"1", "on", "yes", "true"}, strings.ToLower(os.Getenv("HF_HUB_OFFLINE")))
}
