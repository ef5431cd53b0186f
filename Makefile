# A thin front for the CMake presets. STRICT=ON makes warnings errors.
STRICT ?= OFF
JOBS ?= $(shell nproc)
# Many tests wait for a practice switch or a timeout.
TEST_JOBS ?= $(shell expr 2 \* $(JOBS))
MAKEFLAGS += --no-print-directory

.PHONY: all demo test-programs test test-sanitized test-sanitized-quick lint format bench fuzz package test-package clean

define build
	@scripts/packages.sh $(2)
	cmake --preset $(1) -DROCETUNE_STRICT=$(STRICT) --log-level=WARNING >/dev/null
	cmake --build --preset $(1) --parallel $(JOBS)
endef

all:
	$(call build,release,build)

demo: all
	build/rocetune tune examples/gpt2-small.yaml

test-programs:
	$(call build,test,build test)

test: test-programs
	ctest --preset test --parallel $(TEST_JOBS)

test-sanitized test-sanitized-quick:
	$(call build,sanitized,build test)
	ctest --preset $(@:test-%=%) --parallel $(TEST_JOBS)

lint: test-programs
	@scripts/packages.sh lint
	scripts/lint.sh $(JOBS)

format:
	scripts/lint.sh --format

bench: all
	cmake --build --preset release --target optimiser_bench blind_search
	tests/bench/run.sh

fuzz:
	$(call build,fuzz,build fuzz)
	tests/fuzz/run.sh 600 $(JOBS)

package: all
	@scripts/packages.sh package
	cd build && cpack

test-package:
	@scripts/packages.sh build package
	tests/package.sh $(if $(SYSTEM),--system)

clean:
	rm -rf build
