# Set-up and the everyday commands. The build itself is CMake's: see CMakePresets.json.

# Debian 12 packages. Each target first installs those that it needs and that are missing.
PACKAGES := g++ cmake ninja-build pkgconf ccache mold \
  libfmt-dev libexpected-dev nlohmann-json3-dev libisl-dev libsleef-dev libxbyak-dev libzydis-dev \
  libcpuinfo-dev libcsv-dev libmd-dev liburiparser-dev \
  libtbb-dev libcli11-dev libmimalloc-dev libgtest-dev libgmock-dev librapidcheck-dev libbenchmark-dev

sources = $(sort $(shell find * -path build -prune -o -path findings -prune -o -name '$1' -print))
CXX_FILES := $(call sources,*.cpp) $(call sources,*.h)
PYTHON_FILES := $(call sources,*.py)
LINT_PACKAGES := clang-format-19 clang-tidy-19 $(if $(PYTHON_FILES),python3-venv)
BENCH_PACKAGES := libopenblas-dev
PYTHON_TOOLS := .cache/python-tools/bin

JOBS ?= $(shell nproc)
FUZZ_FLAGS ?= --time 30s
CAMPAIGN_FLAGS ?= --cases 1000000
BENCH_FLAGS ?=

.PHONY: help build fuzz campaign test bench sanitize lint format clean
.PHONY: setup lint-setup configure check-format tidy lint-python
.NOTPARALLEL:

help: ## Show this list
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-10s%s\n", $$1, $$2 }' Makefile

build: configure ## Build the program, as build/nestsmith
	cmake --build --preset release -j $(JOBS) --target nestsmith

fuzz: build ## Fuzz the transforms and the native back end (FUZZ_FLAGS)
	build/nestsmith fuzz $(FUZZ_FLAGS)

campaign: build ## Fuzz for a million cases (CAMPAIGN_FLAGS)
	build/nestsmith fuzz $(CAMPAIGN_FLAGS)

test: configure ## Build and run every test
	cmake --build --preset release -j $(JOBS)
	ctest --preset release -j $(JOBS)

bench: configure ## Build and run the benchmarks (BENCH_FLAGS)
	@cmake/install-packages.sh $(BENCH_PACKAGES)
	cmake --build --preset release -j $(JOBS) --target nestsmith_bench
	build/nestsmith_bench $(BENCH_FLAGS)

sanitize: setup ## Run the tests under ASan and UBSan
	cmake --preset sanitize --log-level=WARNING
	cmake --build --preset sanitize -j $(JOBS)
	ctest --preset sanitize -j $(JOBS)

lint: check-format tidy $(if $(PYTHON_FILES),lint-python) ## Check formatting and run the linters

format: lint-setup $(if $(PYTHON_FILES),$(PYTHON_TOOLS)/ruff) ## Format every source file
	@clang-format-19 -i $(CXX_FILES)
	$(if $(PYTHON_FILES),$(PYTHON_TOOLS)/ruff format $(PYTHON_FILES))

clean: ## Remove everything that was built
	rm -rf build

setup:
	@cmake/install-packages.sh $(PACKAGES)

lint-setup:
	@cmake/install-packages.sh $(LINT_PACKAGES)

configure: setup
	cmake --preset release --log-level=WARNING

check-format: lint-setup
	@echo "clang-format-19: $(words $(CXX_FILES)) files"
	@clang-format-19 --dry-run --Werror $(CXX_FILES)

tidy: setup lint-setup
	cmake --preset lint --log-level=WARNING
	run-clang-tidy-19 -p build/lint -j $(JOBS) -quiet

lint-python: $(PYTHON_TOOLS)/ruff
	$(PYTHON_TOOLS)/ruff format --check $(PYTHON_FILES)
	$(PYTHON_TOOLS)/ruff check $(PYTHON_FILES)
	$(if $(filter-out tests/%,$(PYTHON_FILES)),$(PYTHON_TOOLS)/mypy $(filter-out tests/%,$(PYTHON_FILES)))

$(PYTHON_TOOLS)/ruff: | lint-setup
	@echo "Installing ruff and mypy in $(dir $(PYTHON_TOOLS))"
	python3 -m venv $(dir $(PYTHON_TOOLS))
	$(PYTHON_TOOLS)/pip install --quiet ruff==0.8.6 mypy==1.14.1
