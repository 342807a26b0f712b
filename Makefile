# Set-up and the everyday commands. The build itself is CMake's: see CMakePresets.json.

# Debian 12 packages, beside GCC 16 and CMake 4.4. Each target first installs those that it needs and that are
# missing.
PACKAGES := ninja-build pkgconf ccache mold \
  libfmt-dev nlohmann-json3-dev libisl-dev libsleef-dev libxbyak-dev libzydis-dev \
  libtbb-dev libcli11-dev libmimalloc-dev libgtest-dev libgmock-dev librapidcheck-dev libbenchmark-dev \
  libcpuinfo-dev libcsv-dev libmd-dev liburiparser-dev libutfcpp-dev libexpat1-dev libclang-22-dev \
  python3-dev python3-venv

# The compilers that the tests fuzz.
TEST_PACKAGES := llvm-22 llvm-22-dev llvm-22-tools clang-22 mlir-22-tools
LINT_PACKAGES := clang-format-22 clang-tidy-22
PARSER_PACKAGES := clang-22 libclang-rt-22-dev llvm-22
BENCH_PACKAGES := libopenblas-dev
PEER_PACKAGES := clang-22 libgomp1 libomp-22-dev $(BENCH_PACKAGES)

sources = $(sort $(shell find * -path build -prune -o -path findings -prune -o -name '$1' -print))
CXX_FILES := $(call sources,*.cpp) $(call sources,*.h)

# Targets share build/, so they take turns; but see `build`.
$(if $(TARGETS),,.NOTPARALLEL:)

# Clang's tools would pick the system's C++ library, which may be older than the compiler's.
GCC_LIBRARY = --gcc-install-dir=$(dir $(shell $(CXX) -print-libgcc-file-name))

# Files in one translation unit. 0, for a whole target, is the quickest from scratch on two cores.
BATCH ?= $(if $(CI),0,20)
OPTIMIZE ?= -O2
CONFIGURE = cmake --preset release --log-level=WARNING -DCMAKE_UNITY_BUILD_BATCH_SIZE=$(BATCH) \
  -DCMAKE_CXX_FLAGS_RELEASE='$(OPTIMIZE)'

PYTHON ?= python3
VENV := $(CURDIR)/.venv
WITH_PYTHON := -DNESTSMITH_PYTHON=ON -DPython_EXECUTABLE='$(VENV)/bin/python'
# Installs the lists of pyproject.toml that are named.
pip_install = .venv/bin/pip install --quiet --no-compile $$(.venv/bin/python cmake/requirements.py $1)

PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
FUZZ_FLAGS ?= --time 30s
CAMPAIGN_FLAGS ?= --cases 1000000
PARSERS ?= kernel steps json npy
PARSER_SECONDS ?= 60
BENCH_FLAGS ?=
FAULTS_FLAGS ?=
COMPILERS_FLAGS ?=
AGENTS_FLAGS ?=
PEERS_FLAGS ?=

.PHONY: help build program install fuzz campaign faults test bench bench-python bench-own embeddings model sanitize lint format clean
.PHONY: agents agents-setup compilers peers fuzz-parsers setup test-setup lint-setup configure configure-python compile check-format tidy lint-python

help: ## Show this list
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-14s%s\n", $$1, $$2 }' Makefile

# Python's packages are downloaded while the C++ compiles.
build: configure-python ## Build build/nestsmith, and the package for .venv/bin/python
	@$(MAKE) --no-print-directory -j 2 compile .venv/.runtime TARGETS='nestsmith nestsmith_python'

program: configure ## Build build/nestsmith alone
	cmake --build --preset release -j $(JOBS) --target nestsmith

install: program ## Install the program, the libraries and their CMake package (PREFIX)
	cmake --install build --prefix '$(PREFIX)'

fuzz: program ## Fuzz the transforms and the native back end (FUZZ_FLAGS)
	build/nestsmith fuzz $(FUZZ_FLAGS)

campaign: program ## Fuzz for a million cases (CAMPAIGN_FLAGS)
	build/nestsmith fuzz $(CAMPAIGN_FLAGS)

faults: program ## Plant faults one at a time, and see how soon the fuzzer finds each (FAULTS_FLAGS)
	$(PYTHON) bench/faults --jobs $(JOBS) $(FAULTS_FLAGS)

compilers: build ## Fuzz each installed compiler for 20 minutes (COMPILERS_FLAGS)
	.venv/bin/python bench/compilers.py $(COMPILERS_FLAGS)

fuzz-parsers: configure ## Fuzz our parsers with libFuzzer, ASan and UBSan (PARSERS, PARSER_SECONDS for each)
	@cmake/install-packages.sh $(PARSER_PACKAGES)
	cmake --build --preset release -j $(JOBS) --target parser_seeds
	cmake --preset parsers --log-level=WARNING -DCMAKE_CXX_FLAGS='$(GCC_LIBRARY)'
	cmake --build --preset parsers -j $(JOBS)
	build/tests/parsers/parser_seeds build/parsers/runs examples
	tests/parsers/run.sh build/parsers/fuzz_parsers build/parsers/runs $(PARSER_SECONDS) $(PARSERS)

test: configure-python ## Build and run every test
	@$(MAKE) --no-print-directory -j 3 compile test-setup .venv/.tools TARGETS=all
	ctest --preset release -j $(JOBS)

bench: configure ## Build and run the benchmarks (BENCH_FLAGS)
	@cmake/install-packages.sh $(BENCH_PACKAGES)
	cmake --build --preset release -j $(JOBS) --target nestsmith_bench
	build/nestsmith_bench $(BENCH_FLAGS)

bench-python: build ## Time the Gymnasium environment, and watch its memory (BENCH_FLAGS)
	.venv/bin/python bench/environment.py $(BENCH_FLAGS)

bench-own: build ## Time the fuzzing of programs and of Python steps (BENCH_FLAGS)
	.venv/bin/python bench/own_transforms.py $(BENCH_FLAGS)

peers: build .venv/.peers ## Time tuned kernels beside gcc, clang, Polly, Halide and OpenBLAS (PEERS_FLAGS)
	@cmake/install-packages.sh $(PEER_PACKAGES)
	.venv/bin/python -m bench.peers $(PEERS_FLAGS)

agents: agents-setup ## Train the policies that build/agents lacks, and rank all agents (AGENTS_FLAGS)
	.venv/bin/python -m nestsmith.agents leaderboard $(AGENTS_FLAGS)

agents-setup: build ## Add sb3-contrib and PyTorch to .venv
	$(call pip_install,agents)

embeddings: configure ## Train the Inst2vec table again
	cmake --build --preset release -j $(JOBS) --target train_embeddings
	build/tools/train_embeddings env/observe/inst2vec_embeddings.inc

model: configure ## Fit the cost model's constants to this processor
	cmake --build --preset release -j $(JOBS) --target fit_model
	build/tools/fit_model env/cost/model/processor.h

sanitize: test-setup ## Run the C++ tests under ASan and UBSan (SUITES; default: all)
	cmake --preset sanitize --log-level=WARNING
	cmake --build --preset sanitize -j $(JOBS) $(SUITES:%=--target %_tests)
	ctest --preset sanitize -j $(JOBS) $(if $(SUITES),-R '^($(subst $() ,|,$(SUITES)))$$')

lint: check-format .venv/.tools ## Check formatting and run the linters
	@$(MAKE) --no-print-directory -j 2 tidy lint-python TARGETS=lint

format: lint-setup .venv/.tools ## Format every source file
	@clang-format-22 -i $(CXX_FILES)
	.venv/bin/ruff format

clean: ## Remove everything that was built
	rm -rf build python/nestsmith/*.so python/nestsmith/nestsmith-import

setup:
	@cmake/install-packages.sh $(PACKAGES)

test-setup: setup
	@cmake/install-packages.sh $(TEST_PACKAGES)

lint-setup: setup
	@cmake/install-packages.sh $(LINT_PACKAGES)

configure: setup
	$(CONFIGURE)

configure-python: setup .venv/.build
	$(CONFIGURE) $(WITH_PYTHON)

compile:
	cmake --build --preset release -j $(JOBS) --target $(TARGETS)

check-format: lint-setup
	@echo "clang-format-22: $(words $(CXX_FILES)) files"
	@clang-format-22 --dry-run --Werror $(CXX_FILES)

tidy: lint-setup .venv/.build
	cmake --preset lint --log-level=WARNING $(WITH_PYTHON)
	run-clang-tidy-22 -p build/lint -j $(JOBS) -quiet -extra-arg='$(GCC_LIBRARY)'

lint-python: .venv/.tools
	.venv/bin/ruff format --check
	.venv/bin/ruff check
	.venv/bin/mypy

# A path file makes python/ importable from anywhere, so edits there need no install.
.venv/.build: pyproject.toml | setup
	$(PYTHON) -m venv .venv
	$(call pip_install,build)
	echo '$(CURDIR)/python' > "$$(.venv/bin/python -c 'import site; print(site.getsitepackages()[0])')/nestsmith.pth"
	@touch $@

.venv/.runtime: .venv/.build
	$(call pip_install,dependencies halide openenv)
	@touch $@

.venv/.tools: .venv/.runtime
	$(call pip_install,test lint)
	@touch $@

.venv/.peers: .venv/.runtime
	$(call pip_install,tvm peers)
	@touch $@
