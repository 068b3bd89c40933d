# A front for CMake and the scripts. Each target installs the packages that it needs.
BUILD ?= build
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
BENCH_FLAGS ?=
CTEST_FLAGS ?=
TEST_TARGET ?= all
FUZZ_SECONDS ?= 180
VENV = $(BUILD)/venv
CONFIGURE = cmake -S . -DTRAJDB_CCACHE=ON $(CMAKE_FLAGS)
CTEST = ctest --output-on-failure --no-tests=error --parallel $(JOBS) $(CTEST_FLAGS)
PYTEST = $(VENV)/bin/pytest -q -p no:cacheprovider

.PHONY: all demo build-tests quick test test-installed test-address test-address-c test-address-python build-threads-tests test-threads \
        wheel test-wheel test-aarch64 lint lint-style lint-code lint-cuda fuzz bench clean

all:
	@scripts/install-deps.sh build
	$(CONFIGURE) -B $(BUILD)
	cmake --build $(BUILD) --parallel $(JOBS) --target trajdb trajdb_sqlite manual

demo: all
	@rm -f $(BUILD)/demo.db
	$(BUILD)/trajdb --db $(BUILD)/demo.db ingest datasets/vienna_days.csv
	$(BUILD)/trajdb --db $(BUILD)/demo.db export music-01 --format table
	$(BUILD)/trajdb --db $(BUILD)/demo.db topk --query music-01 --format table

build-tests:
	@scripts/install-deps.sh build test
	$(CONFIGURE) -B $(BUILD) -DTRAJDB_TESTS=ON
	cmake --build $(BUILD) --parallel $(JOBS) --target $(TEST_TARGET)

quick: build-tests
	cd $(BUILD) && $(CTEST) --label-exclude slow

test: build-tests
	cd $(BUILD) && $(CTEST)

# These have every later build of the source compile as this one does, so that ccache has its objects already.
# They leave out CUDA, which `all` has compiled. A wheel would call the compilers gcc and g++, which ccache takes for others.
LIKE_THIS_BUILD = CC="$${CC:-cc}" CXX="$${CXX:-c++}" SKBUILD_BUILD_DIR=build CMAKE_ARGS="-DTRAJDB_CCACHE=ON $(CMAKE_FLAGS) -DTRAJDB_CUDA=OFF $(1)"

# The wheel is built from the sdist.
test-installed: all $(VENV)/installed
	@scripts/install-deps.sh build test installed
	rm -rf $(BUILD)/dist
	$(LIKE_THIS_BUILD) $(VENV)/bin/python -m build --quiet --outdir $(BUILD)/dist
	$(VENV)/bin/pip install --quiet --disable-pip-version-check --force-reinstall --no-deps $(BUILD)/dist/*.whl
	$(LIKE_THIS_BUILD) TRAJDB_BUILD=$(abspath $(BUILD)) $(PYTEST) tests/installed

# The tests of `test`, and those of the Python package, under AddressSanitizer and UndefinedBehaviorSanitizer.
# Python must load the sanitizer first, and does not free all that it allocates.
ADDRESS = $(BUILD)-address
test-address: test-address-c test-address-python

# The tests' heaps are small, so 32 MB of freed blocks reach far back, and a larger quarantine only costs page faults.
test-address-c:
	ASAN_OPTIONS="quarantine_size_mb=32:malloc_context_size=5:$$ASAN_OPTIONS" $(MAKE) test BUILD=$(ADDRESS) CMAKE_FLAGS="$(CMAKE_FLAGS) -DTRAJDB_CUDA=OFF -DTRAJDB_SANITIZE=ON"

test-address-python: $(VENV)/installed
	$(call LIKE_THIS_BUILD,-DTRAJDB_SANITIZE=ON) SKBUILD_BUILD_DIR=$(ADDRESS)-wheel \
	    $(VENV)/bin/pip install --quiet --disable-pip-version-check --no-deps --upgrade --target $(ADDRESS)/site .
	LD_PRELOAD="$$($(CC) -print-file-name=libasan.so) $$($(CC) -print-file-name=libstdc++.so)" ASAN_OPTIONS=detect_leaks=0 \
	    PYTHONPATH=$(abspath $(ADDRESS))/site $(PYTEST) $(patsubst %,tests/installed/test_%.py,python frames arrow questions sharing dask)

build-threads-tests:
	$(MAKE) build-tests BUILD=$(BUILD)-threads TEST_TARGET=threaded_tests CMAKE_FLAGS="$(CMAKE_FLAGS) -DTRAJDB_CUDA=OFF -DTRAJDB_SANITIZE=THREAD"

# On a recent kernel, an older ThreadSanitizer needs addresses that are not randomised.
test-threads: build-threads-tests
	cd $(BUILD)-threads && TSAN_OPTIONS=halt_on_error=1 setarch --addr-no-randomize $(CTEST) --label-regex threaded

# The wheel's tools have an environment of their own, so that the other targets need not install them.
WHEEL_VENV = $(BUILD)/wheel-venv
wheel: $(WHEEL_VENV)/installed
	@scripts/install-deps.sh build python
	rm -rf $(BUILD)/dist-plain $(BUILD)/dist-portable
	CC="$${CC:-cc}" CXX="$${CXX:-c++}" SKBUILD_BUILD_DIR=build CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) CMAKE_ARGS="-DTRAJDB_CCACHE=ON $(CMAKE_FLAGS)" \
	    $(WHEEL_VENV)/bin/python -m build --quiet --outdir $(BUILD)/dist-plain
	PATH="$(abspath $(WHEEL_VENV))/bin:$$PATH" python scripts/portable_wheel.py $(BUILD)/dist-plain/*.whl $(BUILD)/dist-portable

test-wheel: wheel
	@scripts/install-deps.sh bare-root
	PATH="$(abspath $(WHEEL_VENV))/bin:$$PATH" tests/wheel/in-bare-root.sh $(BUILD)/dist-portable/*.whl

# Emulation is slow, so the back end gets fewer random sets than it does in `test`.
AARCH64 = $(BUILD)-aarch64
SYSROOT = $(abspath $(BUILD))/aarch64-sysroot
test-aarch64: all
	@scripts/install-deps.sh build test aarch64
	@$(MAKE) --no-print-directory $(SYSROOT)/unpacked
	$(CONFIGURE) -B $(AARCH64) -DCMAKE_TOOLCHAIN_FILE=cmake/aarch64.cmake -DCMAKE_SYSROOT=$(SYSROOT) \
	    -DTRAJDB_CUDA=OFF -DTRAJDB_GDAL=OFF -DTRAJDB_TESTS=ON
	cmake --build $(AARCH64) --parallel $(JOBS) --target trajdb test_backends
	cd $(AARCH64) && TRAJDB_TEST_SEEDS=$${TRAJDB_TEST_SEEDS:-6} $(CTEST) --tests-regex '^backend_baseline$$'
	TRAJDB_PROGRAM=$(abspath $(BUILD))/trajdb TRAJDB_AARCH64_PROGRAM=$(abspath $(AARCH64))/trajdb QEMU_LD_PREFIX=$(SYSROOT) \
	    pytest-3 -q -p no:cacheprovider tests/aarch64

$(SYSROOT)/unpacked: scripts/aarch64-sysroot.sh scripts/install-deps.sh
	scripts/aarch64-sysroot.sh $(SYSROOT)
	touch $@

lint: lint-style lint-code

lint-style: $(VENV)/installed
	@scripts/install-deps.sh lint
	PATH="$(abspath $(VENV))/bin:$$PATH" scripts/lint.sh style

lint-code: $(VENV)/installed
	@scripts/install-deps.sh build test lint
	$(CONFIGURE) -B $(BUILD)-lint -DTRAJDB_CUDA=OFF -DTRAJDB_TESTS=ON -DTRAJDB_PYTHON=ON
	cmake --build $(BUILD)-lint --parallel $(JOBS) --target option_types
	PATH="$(abspath $(VENV))/bin:$$PATH" scripts/lint.sh code $(BUILD)-lint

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
	cmake --build $(BUILD) --parallel $(JOBS) --target bench_programs
	$(BUILD)/measure_costs cpu
	! command -v nvidia-smi >/dev/null || $(BUILD)/measure_costs gpu
	$(VENV)/bin/python bench/run.py --program $(BUILD)/trajdb --folder $(BUILD)/bench $(BENCH_FLAGS)
	$(VENV)/bin/python bench/distances.py --program $(BUILD)/trajdb --folder $(BUILD)/bench
	$(VENV)/bin/python bench/against.py --program $(BUILD)/trajdb --folder $(BUILD)/bench
	$(VENV)/bin/python bench/words.py --program $(BUILD)/trajdb --folder $(BUILD)/bench
	$(VENV)/bin/python bench/attributes.py --program $(BUILD)/trajdb --folder $(BUILD)/bench
	$(VENV)/bin/python bench/questions.py --program $(BUILD)/trajdb --folder $(BUILD)/bench
	$(VENV)/bin/python bench/groups.py --program $(BUILD)/trajdb --folder $(BUILD)/bench
	$(VENV)/bin/python bench/robustness.py --program $(BUILD)/trajdb --folder $(BUILD)/bench
	$(VENV)/bin/python bench/scale.py --program $(BUILD)/trajdb --folder $(BUILD)/bench
	$(VENV)/bin/python bench/ingest.py --program $(BUILD)/trajdb --folder $(BUILD)/bench
	$(VENV)/bin/python bench/ingest_against.py --program $(BUILD)/trajdb --folder $(BUILD)/bench
	$(VENV)/bin/python bench/changes.py --program $(BUILD)/trajdb --folder $(BUILD)/bench

$(VENV)/installed: scripts/requirements.txt
	@scripts/install-deps.sh python
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@

$(WHEEL_VENV)/installed: scripts/wheel-requirements.txt
	@scripts/install-deps.sh python
	python3 -m venv $(WHEEL_VENV)
	$(WHEEL_VENV)/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@

clean:
	rm -rf $(BUILD) $(ADDRESS) $(ADDRESS)-wheel $(BUILD)-threads $(BUILD)-lint $(AARCH64)
