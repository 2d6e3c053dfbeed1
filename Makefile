# The front door. CMake does the building.
#
#   make                  the libraries and programs, in build/
#   make run              an example on 4 ranks
#   make test             the tests; TESTS=regex picks some
#   make test-mpich       the MPI programs among them, built for MPICH's ABI
#   make test-net         the tests with every message sent through libfabric, on loopback
#   make test-asan        the same under AddressSanitizer and UndefinedBehaviorSanitizer
#   make test-tsan        the threaded tests under ThreadSanitizer
#   make fuzz             each fuzz target for FUZZ_SECONDS; TESTS=regex picks some
#   make soak             ten minutes of random traffic
#   make lint             the formatters' checks and the linters
#   make benchmarks       the benchmarks, built into build/bench
#   make bench            that, then the comparison with other libraries; BENCH=small picks a group
#   make install PREFIX=/usr/local
#   make package          a tarball and a .deb, in build/

BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
TESTS ?= .
FUZZ_SECONDS ?= 600
TEST_ABI = standard
TEST_TARGET = tests

# Under `make -j`, the inner build shares this one's jobs.
build = cmake --build $(BUILD) $(if $(filter -j%,$(MAKEFLAGS)),,--parallel $(JOBS))
ctest = cd $(BUILD) && ctest --parallel $(JOBS) --output-on-failure --no-tests=error -R '$(TESTS)'
linters = $(BUILD)/linters

MAKEFLAGS += --no-print-directory
.NOTPARALLEL:
.PHONY: all run test test-mpich test-net test-asan test-tsan fuzz soak lint benchmarks bench install package clean

all: $(BUILD)/generated
	+@$(build)

$(BUILD)/generated:
	@scripts/need build
	cmake -S . -B $(BUILD) $(CMAKE_FLAGS)
	@mkdir -p $@

run: all
	$(BUILD)/bin/mpicc -O2 examples/heat.c -o $(BUILD)/heat
	$(BUILD)/bin/mpiexec -n 4 $(BUILD)/heat

test: all
	@scripts/need test
	@cmake -DPARCELL_TEST_ABI=$(TEST_ABI) $(BUILD) >/dev/null
	+@$(build) --target $(TEST_TARGET)
	$(ctest) $(CTEST_FLAGS)

test-mpich:
	+@$(MAKE) test TEST_ABI=mpich CTEST_FLAGS='-L ranks -LE alone'

test-net:
	+@PARCELL_TRANSPORT=net $(MAKE) test

test-asan:
	+@$(MAKE) test BUILD=$(BUILD)-asan CMAKE_FLAGS=-DPARCELL_SANITIZE=address,undefined \
		CTEST_FLAGS='-LE alone'

test-tsan:
	+@$(MAKE) test BUILD=$(BUILD)-tsan CMAKE_FLAGS=-DPARCELL_SANITIZE=thread \
		TEST_TARGET=threaded-tests CTEST_FLAGS='-L threads'

fuzz:
	@scripts/need build test fuzz
	cmake -S . -B $(BUILD)-fuzz -DCMAKE_C_COMPILER=clang \
		-DPARCELL_SANITIZE=address,undefined,fuzzer-no-link >/dev/null
	cmake --build $(BUILD)-fuzz --parallel $(JOBS) --target fuzzers
	scripts/fuzz $(BUILD)-fuzz $(FUZZ_SECONDS) '$(TESTS)'

soak: all
	+@$(build) --target test-soak-random-traffic-arrives-whole-and-in-order
	BUILD=$(BUILD) tests/soak/run

lint: all $(linters)/bin/mypy
	@scripts/need test lint
	@cmake -DPARCELL_TEST_ABI=$(TEST_ABI) $(BUILD) >/dev/null
	PATH="$(abspath $(linters))/bin:$$PATH" BUILD=$(BUILD) scripts/lint

$(linters)/bin/mypy: scripts/linters.txt
	@scripts/need lint
	python3 -m venv $(linters)
	$(linters)/bin/pip install --quiet --disable-pip-version-check -r $<
	@touch $@

benchmarks: all
	+@$(build) --target benchmarks

bench: benchmarks
	bench/compare.py --ours $(BUILD)/bin $(BENCH)

install: all
	cmake --install $(BUILD) --prefix '$(PREFIX)'

package: all
	cd $(BUILD) && cpack

clean:
	rm -rf $(BUILD) $(BUILD)-asan $(BUILD)-tsan $(BUILD)-fuzz $(BUILD)-aarch64
