# A front for CMake and the scripts. Each target installs the packages that it needs.
BUILD ?= build
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
BENCH_FLAGS ?=
CTEST_FLAGS ?=
FUZZ_SECONDS ?= 180
VENV = $(BUILD)/venv

.PHONY: all demo test test-installed lint lint-cuda fuzz bench clean

all:
	@scripts/install-deps.sh build
	cmake -S . -B $(BUILD) $(CMAKE_FLAGS)
	cmake --build $(BUILD) --parallel $(JOBS) --target trajdb trajdb_sqlite manual

demo: all
	@rm -f $(BUILD)/demo.db
	$(BUILD)/trajdb --db $(BUILD)/demo.db ingest datasets/vienna_days.csv
	$(BUILD)/trajdb --db $(BUILD)/demo.db export music-01 --format table
	$(BUILD)/trajdb --db $(BUILD)/demo.db topk --query music-01 --format table

test:
	@scripts/install-deps.sh build test
	cmake -S . -B $(BUILD) -DTRAJDB_TESTS=ON $(CMAKE_FLAGS)
	cmake --build $(BUILD) --parallel $(JOBS)
	cd $(BUILD) && ctest --output-on-failure --no-tests=error --parallel $(JOBS) $(CTEST_FLAGS)

# The wheel is built from the sdist, and without CUDA, which `all` has compiled already.
test-installed: all $(VENV)/installed
	@scripts/install-deps.sh build test installed
	rm -rf $(BUILD)/dist
	CMAKE_ARGS=-DTRAJDB_CUDA=OFF $(VENV)/bin/python -m build --quiet --outdir $(BUILD)/dist
	$(VENV)/bin/pip install --quiet --disable-pip-version-check --force-reinstall --no-deps $(BUILD)/dist/*.whl
	TRAJDB_BUILD=$(abspath $(BUILD)) $(VENV)/bin/pytest -q -p no:cacheprovider tests/installed

lint: $(VENV)/installed
	@scripts/install-deps.sh build test lint
	cmake -S . -B $(BUILD) -DTRAJDB_TESTS=ON -DTRAJDB_PYTHON=ON $(CMAKE_FLAGS)
	PATH="$(abspath $(VENV))/bin:$$PATH" scripts/lint.sh $(BUILD)

# Older versions of clang-tidy cannot read CUDA 13's headers.
lint-cuda:
	@scripts/install-deps.sh lint-cuda
	cuda=$$(dirname $$(dirname $$(realpath $$(command -v nvcc)))); find src/gpu -name '*.cu' | xargs -P $(JOBS) -I FILE \
	    clang-tidy-22 --quiet FILE -- -x cuda --cuda-host-only --cuda-path=$$cuda -Wno-unknown-cuda-version \
	    -std=c++17 -Iinclude -Isrc -isystem $$cuda/include/cccl

fuzz:
	@scripts/install-deps.sh build test fuzz
	CC=clang CXX=clang++ cmake -S . -B $(BUILD)/fuzz -DTRAJDB_CUDA=OFF -DTRAJDB_TESTS=ON -DTRAJDB_SANITIZE=ON -DTRAJDB_FUZZ=ON
	cmake --build $(BUILD)/fuzz --parallel $(JOBS) --target fuzz
	scripts/fuzz.sh $(BUILD)/fuzz $(FUZZ_SECONDS)

# PyTorch is large, and is timed only on a GPU.
bench: all $(VENV)/installed
	@scripts/install-deps.sh bench
	@! command -v nvidia-smi >/dev/null || $(VENV)/bin/pip install --quiet --disable-pip-version-check torch
	cmake --build $(BUILD) --parallel $(JOBS) --target measure_costs
	$(BUILD)/measure_costs cpu
	! command -v nvidia-smi >/dev/null || $(BUILD)/measure_costs gpu
	$(VENV)/bin/python bench/run.py --program $(BUILD)/trajdb --folder $(BUILD)/bench $(BENCH_FLAGS)
	$(VENV)/bin/python bench/distances.py --program $(BUILD)/trajdb --folder $(BUILD)/bench
	$(VENV)/bin/python bench/scale.py --program $(BUILD)/trajdb --folder $(BUILD)/bench
	$(VENV)/bin/python bench/ingest.py --program $(BUILD)/trajdb --folder $(BUILD)/bench
	$(VENV)/bin/python bench/changes.py --program $(BUILD)/trajdb --folder $(BUILD)/bench

$(VENV)/installed: scripts/requirements.txt
	@scripts/install-deps.sh python
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@

clean:
	rm -rf $(BUILD)
