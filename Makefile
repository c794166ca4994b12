PREFIX ?= /usr/local
JOBS ?= $(shell nproc)

.PHONY: build run test test-all test-kubernetes lint bench demo-cloud package install clean configure test-programs
.NOTPARALLEL:

build: configure
	cmake --build build --parallel $(JOBS) --target programs

run: build
	@tools/first-run

test: test-programs
	@tools/run-tests

test-all: test-programs
	@tools/install-packages slow
	@tools/install-peer
	@tools/unpack-prometheus
	@tools/unpack-puppet
	@tools/unpack-tofu
	@tools/run-tests --all

test-kubernetes: build
	@tools/install-packages test
	@tests/kubernetes/run

lint: configure
	@tools/install-packages test lint
	@tools/lint

bench: build
	@tools/install-packages test
	cmake --build build --parallel $(JOBS)
	@tools/unpack-discovery
	bench/run

demo-cloud: build
	@tools/unpack-discovery
	@python3 -B tests/cloud/demo.py

package: build
	@tools/make-package build

install: build
	cmake --install build --prefix "$(abspath $(PREFIX))"

clean:
	rm -rf build

test-programs: configure
	@tools/install-packages test
	@tools/unpack-discovery
	cmake --build build --parallel $(JOBS)

# A build/ of another type, generator, checkout or CMake is configured anew.
configure:
	@tools/install-packages build
	@test -f build/build.ninja && grep -qx 'CMAKE_BUILD_TYPE:STRING=Release' build/CMakeCache.txt \
	  && grep -qxF 'CMAKE_HOME_DIRECTORY:INTERNAL=$(CURDIR)' build/CMakeCache.txt \
	  && test -d "build/CMakeFiles/$$(cmake --version | sed -n 's/^cmake version //p')" \
	  || cmake --fresh -S "$(CURDIR)" -B "$(CURDIR)/build" -G Ninja -DCMAKE_BUILD_TYPE=Release --log-level=WARNING
	@cmake --build build --target build.ninja >/dev/null
