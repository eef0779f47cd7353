#!/usr/bin/env bash
# Usage: conda-env.sh DESCRIPTION PREFIX PACKAGE...
# Installs conda-forge packages in PREFIX without root, and marks it with PREFIX/.ready.
set -euo pipefail

description=$1 prefix=$2
shift 2
cache=$(dirname "$prefix")
url=${MICROMAMBA_URL:-https://github.com/mamba-org/micromamba-releases/releases/download/2.9.0-0/micromamba-linux-64}
sha256=${MICROMAMBA_SHA256:-366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3}

mkdir -p "$cache"
# Checkouts share the cache, and may set it up at the same time.
exec 9>"$cache/setup.lock"
flock 9
[ -e "$prefix/.ready" ] && exit 0

if ! micromamba=$(command -v micromamba); then
  micromamba=$cache/micromamba-${sha256:0:12}
  if [ ! -x "$micromamba" ]; then
    echo "Downloading micromamba from $url" >&2
    # Go is the one downloader that a machine building this project is sure to have.
    CGO_ENABLED=0 go -C "$(dirname "$0")" run ./download "$url" "$sha256" "$micromamba"
    chmod +x "$micromamba"
  fi
fi

echo "Installing $description in $cache. This happens once, and takes about a minute." >&2
rm -rf "$prefix"
"$micromamba" create --yes --quiet --root-prefix "$cache/mamba" --prefix "$prefix" \
  --override-channels --channel conda-forge "$@" >&2
touch "$prefix/.ready"
