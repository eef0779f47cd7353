SHELL := bash
.SHELLFLAGS := -euo pipefail -c

CACHE := $(abspath $(or $(ACTIONREC_CACHE),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/actionrec))
DATA ?= ../shared/data

# OpenCV 4.12 built on FFmpeg 8 crashes on streams with side data but no display matrix (MPEG-2, for one).
# The reference BLAS starts no thread pool; OpenCV links one, but nothing here calls it.
NATIVE_PACKAGES := 'libopencv=4.12.0=headless*' 'onnxruntime-cpp=1.24.2=*cpu' 'ffmpeg=7.1.1=lgpl*' 'libblas=*=*netlib'
# Tests and benchmarks make their clips with this FFmpeg, which has x264 and x265. The product does not link it.
TOOL_PACKAGES := 'ffmpeg=7.1.1=gpl*' temporalio-cli=1.7.0
# This compiler targets glibc 2.17, so that what it links starts on any x86-64 Linux since 2013.
COMPILER_PACKAGES := gxx_impl_linux-64=14 sysroot_linux-64=2.17 patchelf
CUDA_PACKAGES := 'onnxruntime-cpp=1.26.0=*cuda129' cuda-cudart cuda-nvrtc libcublas libcufft libcurand cudnn=9
# A driver runs only the PTX of toolkits as old as itself, and this one's is 530.
NVCC_PACKAGES := cuda-nvcc-impl=12.1 cuda-cudart-dev=12.1 gxx_impl_linux-64=12
LINT_PACKAGES := golangci-lint=2.12.2 ruff=0.16.9 mypy=2.3.0 numpy=2.4.6
PEER_PACKAGES := python=3.12 'py-opencv=4.12.0=headless*' pytorch-cpu=2.10 torchvision timm scikit-learn scikit-image transformers safetensors cbor2 \
	onnx 'onnxruntime=1.24.2=*cpu' 'torchcodec=0.10.0=cpu*'

# An environment is named after its packages, so that a new pin gets a new one.
prefix = $(CACHE)/$(1)-$(shell echo $(2) | sha256sum | cut -c1-8)
NATIVE := $(call prefix,native,$(NATIVE_PACKAGES))
TOOLS := $(call prefix,tools,$(TOOL_PACKAGES))
COMPILER := $(call prefix,compiler,$(COMPILER_PACKAGES))
GPU := $(call prefix,cuda,$(CUDA_PACKAGES))
NVCC := $(call prefix,nvcc,$(NVCC_PACKAGES))
LINT := $(call prefix,lint,$(LINT_PACKAGES))
PEER := $(call prefix,peer,$(PEER_PACKAGES))
# The variables unset here would hold the peer's BLAS to an older CPU's kernels.
export PEER_PYTHON := env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(PEER)/bin/python

export CGO_ENABLED := 1
export CGO_CPPFLAGS := -I$(NATIVE)/include/opencv4 -idirafter $(NATIVE)/include
export CGO_CXXFLAGS := -O2 -std=c++17 -DNDEBUG
export CGO_LDFLAGS := -L$(NATIVE)/lib -Wl,-rpath,$(NATIVE)/lib -Wl,-rpath-link,$(NATIVE)/lib \
	-lopencv_calib3d -lopencv_features2d -lopencv_videoio -lopencv_imgcodecs -lopencv_imgproc -lopencv_core -lavformat -lavcodec -lavutil
TAGS := customenv,gocv_specific_modules,gocv_videoio,gocv_features2d,gocv_calib3d
export GOFLAGS := $(shell go env GOFLAGS) -tags=$(TAGS)
export FFMPEG := $(TOOLS)/bin/ffmpeg
export TEMPORAL := $(TOOLS)/bin/temporal
export ACTIONREC_DATA := $(abspath $(DATA))

RELEASE := $(shell sed -n 's/^const release = "\(.*\)"/\1/p' cmd/actionrec/main.go)
STAMP := -X main.commit=$(shell git describe --always --dirty --exclude='*' 2>/dev/null)
ASSEMBLY := ./flow ./motion ./internal/vec
CONCURRENT := $(addprefix ./internal/,engine stream timeline serve cluster inflight fetch isolate atomicfile diskcache batch)

.PHONY: build tree dist install run test lint generate ptx bench bench-gpu bench-table bench-streams bench-learning bench-labels bench-live bench-recordings bench-page bench-accuracy bench-ablation bundled vocabularies ranges names screenshot manual references env

# CUDA=1 points the program at an ONNX Runtime that has the CUDA provider. It builds with no GPU and no toolkit.
WITH_CUDA := $(filter 1,$(CUDA))
build: $(NATIVE)/.ready $(if $(WITH_CUDA),$(GPU)/.ready)
	@[ -e bin/actionrec ] || echo 'Building bin/actionrec. The first build fetches Go modules, and takes a minute or two.' >&2
	@go build -ldflags '$(STAMP) $(if $(WITH_CUDA),-X actionrec/cnn.library=$(GPU)/lib/libonnxruntime.so.1)' -o bin/actionrec ./cmd/actionrec 2>&1 | \
		sed '/^go: downloading /d' >&2

NAME := actionrec-$(RELEASE)-linux-x86_64
DIST ?= dist
TREE := $(DIST)/$(NAME)
# RPATH, unlike the newer RUNPATH, comes before whatever a cluster has put in LD_LIBRARY_PATH.
tree: $(NATIVE)/.ready $(COMPILER)/.ready
	$(if $(WITH_CUDA),$(error CUDA=1 is for make build; its runtime is too large to bundle))
	rm -rf '$(TREE)'
	CC=$(COMPILER)/bin/x86_64-conda-linux-gnu-gcc CXX=$(COMPILER)/bin/x86_64-conda-linux-gnu-g++ \
		go build -trimpath -ldflags '-w $(STAMP)' -o '$(TREE)/bin/actionrec' ./cmd/actionrec
	$(COMPILER)/bin/patchelf --force-rpath --set-rpath '$$ORIGIN/../lib/actionrec' '$(TREE)/bin/actionrec'
	CGO_ENABLED=0 go run ./scripts/dist '$(TREE)' $(NATIVE) $(COMPILER)
	chmod -R a+rX '$(TREE)'

# Each of these two makes a tree of its own, since each removes it.
dist:
	$(MAKE) --no-print-directory tree
	tar --create --gzip --owner=0 --group=0 --file '$(TREE).tar.gz' --directory '$(DIST)' $(NAME)
	rm -rf '$(TREE)'

PREFIX ?= $(HOME)/.local
install: TARGET = $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))
install:
	$(MAKE) --no-print-directory tree
	mkdir -p '$(TARGET)'/{bin,lib,share/doc}
	for dir in bin lib share/doc; do cp -R --preserve=mode --remove-destination '$(TREE)'/$$dir/actionrec '$(TARGET)'/$$dir/; done
	rm -rf '$(TREE)'

# The name goes through the environment, unexpanded, so that any character in it stays text.
unexport VIDEO
run: export ACTIONREC_VIDEO := $(value VIDEO)
run: build
	@[ -n "$$ACTIONREC_VIDEO" ] || { echo 'usage: make run VIDEO=clip.mp4' >&2; exit 2; }
	@bin/actionrec classify -- "$${ACTIONREC_VIDEO/#\~\//$$HOME/}"

test: build $(TOOLS)/.ready $(PEER)/.ready
	bin/actionrec models pull resnet18 resnet50 xclip
	if command -v qemu-aarch64 >/dev/null || [ -n "$${ACTIONREC_NEED_TOOLS-}" ]; then \
		CGO_ENABLED=0 GOARCH=arm64 go test -exec qemu-aarch64 $(ASSEMBLY); \
	else echo 'Skipping the arm64 tests: they need qemu-aarch64.'; CGO_ENABLED=0 GOARCH=arm64 go build $(ASSEMBLY); fi
	go test -timeout 20m -tags=$(TAGS),matprofile ./...
	go test -timeout 20m -race -short $(CONCURRENT)
	go test -timeout 20m -race -run 'Threads|Cancelling|Kept|Misread|Watch|OnePass' .
	$(PEER_PYTHON) -B -W ignore examples/test_examples.py

lint: $(NATIVE)/.ready $(LINT)/.ready
	go vet -tags=$(TAGS),matprofile ./...
	$(LINT)/bin/golangci-lint run --build-tags=$(TAGS),matprofile ./...
	cd internal/asmgen && go vet ./... && $(LINT)/bin/golangci-lint run ./...
	for dir in $(ASSEMBLY); do \
		go run -C internal/asmgen . -stubs /dev/null -pkg $${dir##*/} | tail -n +2 | cmp - <(tail -n +2 $$dir/kernels_amd64.s); done
	$(LINT)/bin/ruff check .
	$(LINT)/bin/ruff format --check .
	$(LINT)/bin/mypy

generate:
	go generate $(ASSEMBLY)

# The source's digest lets a test with no toolkit see that the PTX is current.
ptx: $(NVCC)/.ready
	$(NVCC)/bin/nvcc -ccbin $(NVCC)/bin/x86_64-conda-linux-gnu-g++ -ptx -arch=compute_60 -use_fast_math -std=c++17 -o flow/kernels.ptx flow/kernels.cu
	echo "// Source: $$(cd flow && sha256sum kernels.cu)" >> flow/kernels.ptx

# Timings need an idle machine, so the benchmarks never run side by side.
.NOTPARALLEL:
bench: bench-table bench-streams bench-learning bench-labels bench-live bench-recordings bench-page bench-accuracy bench-ablation

# ONLY="flow sampling" measures those stages alone.
bench-table: build $(PEER)/.ready
	go build -o bin/ ./bench/solve ./bench/infer ./bench/sample
	$(PEER_PYTHON) -W ignore bench/table.py bin "$$ACTIONREC_DATA" $(if $(ONLY),--only $(ONLY))

bench-streams: build $(PEER)/.ready
	$(PEER_PYTHON) bench/streams.py bin/actionrec "$$ACTIONREC_DATA"

bench-learning: build $(PEER)/.ready
	go build -o bin/learn ./bench/learn
	$(PEER_PYTHON) bench/learning.py bin/actionrec bin/learn "$$ACTIONREC_DATA"

bench-labels: build $(PEER)/.ready
	$(PEER_PYTHON) bench/labels.py bin/actionrec "$$ACTIONREC_DATA"
	$(PEER_PYTHON) bench/opinion.py bin/actionrec "$$ACTIONREC_DATA"

bench-live: build $(PEER)/.ready
	$(PEER_PYTHON) bench/live.py bin/actionrec "$$ACTIONREC_DATA"

# OLD=FILE names release 0.3.0's program, to time busy video beside it.
bench-recordings: build $(PEER)/.ready
	$(PEER_PYTHON) bench/recordings.py bin/actionrec "$$ACTIONREC_DATA" $(if $(OLD),--old '$(OLD)')

bench-page: $(NATIVE)/.ready $(TOOLS)/.ready
	go test -run '^$$' -bench AnHoursTimeline -benchtime 1x -count 3 ./cmd/actionrec

# Its two files in bin/ can be copied to a GPU's machine alone. The pairs are each clip's frames 10 and 11, 20 and 21, 30 and 31, 40 and 41.
bin/pairs.gray: $(TOOLS)/.ready
	mkdir -p bin
	for clip in "$$ACTIONREC_DATA"/originals/*.avi; do \
		$(FFMPEG) -v error -i "$$clip" -vf 'select=between(n\,10\,41)*lt(mod(n\,10)\,2),scale=340:256' -fps_mode passthrough -f rawvideo -pix_fmt gray -; done > $@

bench-gpu: bin/pairs.gray
	CGO_ENABLED=0 go build -o bin/ ./bench/gpuflow
	bin/gpuflow < bin/pairs.gray

bench-accuracy: $(NATIVE)/.ready
	go run ./bench/accuracy "$$ACTIONREC_DATA"

NEGATIVES = --negatives "$$ACTIONREC_DATA/other" --negatives "$$ACTIONREC_DATA/formats"

bench-ablation: build
	bin/actionrec ablate "$$ACTIONREC_DATA/ucf20" --splits "$$ACTIONREC_DATA/splits/ucf101" --skip-missing $(NEGATIVES) -o bin/ablation/ucf20
	bin/actionrec ablate "$$ACTIONREC_DATA/kth2" $(NEGATIVES) -o bin/ablation/kth2

bundled: build
	bin/actionrec train "$$ACTIONREC_DATA/ucf20" $(NEGATIVES) -o models/ucf20.model

# Groups 22 to 25 are in no official test set.
vocabularies: $(NATIVE)/.ready
	for name in histograms trajectories trajectory-words; do \
		go run ./scripts/vocabularies models/vocabularies/$$name.cbor "$$ACTIONREC_DATA"/ucf20/*/*_g2[2-5]_*.avi; done
	go run ./scripts/vocabularies models/vocabularies/action-histograms.cbor "$$ACTIONREC_DATA"/ucf20/*/*_g2[2-5]_c01.avi

ranges: $(NATIVE)/.ready
	go run ./scripts/ranges models/ranges.json "$$ACTIONREC_DATA"/ucf20/*/*_g0[89]_c01.avi

names: $(NATIVE)/.ready
	go run ./scripts/names models/names.cbor

screenshot: $(NATIVE)/.ready $(TOOLS)/.ready
	ACTIONREC_SCREENSHOTS=$(CURDIR)/docs go test -count=1 -run TestThePageInColour ./cmd/actionrec

manual: $(NATIVE)/.ready
	ACTIONREC_WRITE_REFERENCE=1 go test -count=1 -run TestTheReferenceIsCurrent ./cmd/actionrec

references: $(PEER)/.ready
	$(PEER_PYTHON) -B scripts/references

# For editors and plain go commands: eval "$(make -s env)"
env: $(NATIVE)/.ready
	@for name in CGO_ENABLED CGO_CPPFLAGS CGO_CXXFLAGS CGO_LDFLAGS GOFLAGS FFMPEG TEMPORAL ACTIONREC_DATA; do \
		printf 'export %s=%q\n' $$name "$${!name}"; done

$(NATIVE)/.ready:
	@scripts/conda-env.sh 'OpenCV, FFmpeg and ONNX Runtime' $(NATIVE) $(NATIVE_PACKAGES)

$(TOOLS)/.ready:
	@scripts/conda-env.sh 'the tools of the tests' $(TOOLS) $(TOOL_PACKAGES)

$(GPU)/.ready:
	@CONDA_OVERRIDE_CUDA=12.9 scripts/conda-env.sh 'ONNX Runtime for CUDA' $(GPU) $(CUDA_PACKAGES)

$(NVCC)/.ready:
	@scripts/conda-env.sh 'the CUDA compiler' $(NVCC) $(NVCC_PACKAGES)

$(COMPILER)/.ready:
	@scripts/conda-env.sh 'a portable C++ compiler' $(COMPILER) $(COMPILER_PACKAGES)

$(LINT)/.ready:
	@scripts/conda-env.sh 'the linters' $(LINT) $(LINT_PACKAGES)

$(PEER)/.ready: | $(TOOLS)/.ready
	@scripts/conda-env.sh 'Python and PyTorch' $(PEER) $(PEER_PACKAGES)
