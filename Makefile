SHELL := bash
.SHELLFLAGS := -euo pipefail -c

CACHE := $(abspath $(or $(ACTIONREC_CACHE),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/actionrec))
DATA ?= ../shared/data

# OpenCV 4.12 built on FFmpeg 8 crashes on streams with side data but no display matrix (MPEG-2, for one).
# The reference BLAS starts no thread pool; OpenCV links one, but nothing here calls it.
NATIVE_PACKAGES := 'libopencv=4.12.0=headless*' 'onnxruntime-cpp=1.24.2=*cpu' 'ffmpeg=7.1.1=gpl*' 'libblas=*=*netlib'
LINT_PACKAGES := golangci-lint=2.12.2 ruff mypy numpy
PEER_PACKAGES := python=3.12 'py-opencv=4.12.0=headless*' pytorch-cpu=2.10 torchvision timm scikit-learn safetensors

# An environment is named after its packages, so that a new pin gets a new one.
prefix = $(CACHE)/$(1)-$(shell echo $(2) | sha256sum | cut -c1-8)
NATIVE := $(call prefix,native,$(NATIVE_PACKAGES))
LINT := $(call prefix,lint,$(LINT_PACKAGES))
PEER := $(call prefix,peer,$(PEER_PACKAGES))

export CGO_ENABLED := 1
export CGO_CPPFLAGS := -I$(NATIVE)/include/opencv4 -idirafter $(NATIVE)/include
export CGO_CXXFLAGS := -O2 -std=c++17 -DNDEBUG
export CGO_LDFLAGS := -L$(NATIVE)/lib -Wl,-rpath,$(NATIVE)/lib -Wl,-rpath-link,$(NATIVE)/lib \
	-lopencv_videoio -lopencv_imgcodecs -lopencv_imgproc -lopencv_core -lavformat -lavcodec -lavutil
TAGS := customenv,gocv_specific_modules,gocv_videoio
export GOFLAGS := $(shell go env GOFLAGS) -tags=$(TAGS)
# Tests and benchmarks make their clips with this FFmpeg.
export FFMPEG := $(NATIVE)/bin/ffmpeg
export ACTIONREC_DATA := $(abspath $(DATA))

.PHONY: build env

build: $(NATIVE)/.ready
	go build -o bin/actionrec ./cmd/actionrec

# For editors and plain go commands: eval "$(make -s env)"
env: $(NATIVE)/.ready
	@for name in CGO_ENABLED CGO_CPPFLAGS CGO_CXXFLAGS CGO_LDFLAGS GOFLAGS FFMPEG ACTIONREC_DATA; do \
		printf 'export %s=%q\n' $$name "$${!name}"; done

$(NATIVE)/.ready:
	@scripts/conda-env.sh $(NATIVE) $(NATIVE_PACKAGES)

$(LINT)/.ready:
	@scripts/conda-env.sh $(LINT) $(LINT_PACKAGES)

$(PEER)/.ready:
	@scripts/conda-env.sh $(PEER) $(PEER_PACKAGES)
