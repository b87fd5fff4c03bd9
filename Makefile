# The everyday commands. CMake does the building; `make help` lists what is here.
BUILD := build/release
PYTHON ?= /usr/bin/python3
JOBS ?= $(shell nproc)
MODEL ?= examples/flock/flock.lua
SKEIN_MPI ?= yes
SKEIN_INSTALL ?= yes

GROUPS := build $(if $(filter yes,$(SKEIN_MPI)),mpi)
need = $(if $(filter yes,$(SKEIN_INSTALL)),@scripts/install-packages $(GROUPS) $(1))
configure = cmake --preset release --log-level=WARNING -DSKEIN_TESTS=$(1) \
  -DSKEIN_MPI=$(if $(filter yes,$(SKEIN_MPI)),ON,OFF) >/dev/null
build = cmake --build $(BUILD) --parallel $(JOBS)
compare_on_gpu = $(PYTHON) -B tests/language/fuzz.py --gpu --edition 2 --first $(or $(FIRST),1) \
  --programs $(or $(PROGRAMS),$(1))

.PHONY: compare-gpu test-gpu test-arm64
.PHONY: all asan ubsan tsan compare compare-minds compare-saves run test test-firefox lint bench fuzz package install
.PHONY: compare-maths clean help
.NOTPARALLEL:

all: ## Build the program, build/release/skein, and the library
	$(call need)
	@$(call configure,OFF)
	@$(build)

run: all ## Build, then open the flock (or MODEL=file.lua) in the browser, with ARGS
	$(BUILD)/skein view $(MODEL) $(ARGS)

test: ## Run every test, or those that match ONLY=regex
	$(call need,test deb)
	@$(call configure,ON)
	@$(build)
	@ctest --preset release --parallel $(JOBS) --no-tests=error $(if $(ONLY),--tests-regex '$(ONLY)')

test-firefox: all ## Run the tests of the viewer's page in Firefox
	$(call need,test firefox)
	@cd viewer && { npm ls >/dev/null 2>&1 || npm ci --ignore-scripts --no-audit --no-fund; } && \
	  SKEIN_BROWSER=firefox xvfb-run -a node --test --test-concurrency=1 test/page.test.js test/jobs.test.js

test-gpu: ## Check the hashes on a real GPU, with PROGRAMS (2000) random ones
	$(call need,test)
	@$(call configure,ON)
	@$(build)
	@SKEIN_GPU= $(PYTHON) -B -m pytest -q -p no:cacheprovider -k gpu tests/golden tests/gpu tests/serve
	@SKEIN_GPU= SKEIN_TEST_ON_GPU=1 $(PYTHON) -B -m pytest -q -p no:cacheprovider tests/language
	@SKEIN_GPU= $(call compare_on_gpu,2000)

test-arm64: ## Cross-build for arm64, and check its bits under emulation, with PROGRAMS (3000) random ones
	$(call need,test arm64)
	@scripts/install-arm64
	@$(call configure,ON)
	@$(build) --target skein model_runner
	@cmake --preset arm64 --log-level=WARNING >/dev/null
	@cmake --build build/arm64 --parallel $(JOBS) --target skein model_runner runtime_host
	@$(PYTHON) -B -m pytest -q -p no:cacheprovider tests/arm64
	@$(PYTHON) -B tests/language/fuzz_arm64.py --first $(or $(FIRST),1) --programs $(or $(PROGRAMS),3000)

asan: ## Run the tests under the address and undefined-behaviour sanitizers
	$(call need,test)
	@JOBS=$(JOBS) scripts/sanitize asan $(if $(ONLY),'$(ONLY)')

ubsan: asan ## The same: one build has both

tsan: ## Run the tests under the thread sanitizer
	$(call need,test)
	@JOBS=$(JOBS) scripts/sanitize tsan $(if $(ONLY),'$(ONLY)')

lint: ## Check the style and types of every file, or of ONLY="files"
	$(call need,test lint)
	@$(call configure,ON)
	@$(PYTHON) scripts/lint.py --jobs $(JOBS) $(ONLY)

bench: all ## Measure Skein beside its baselines, on every topic or ONLY="topics"
	$(call need,bench)
	@$(PYTHON) -m bench $(ONLY)

compare: ## Run PROGRAMS (100000) random programs from seed FIRST (1), compiled and not, and compare their bits
	$(call need,test)
	@$(call configure,ON)
	@$(build) --target model_runner
	@$(PYTHON) -B tests/language/fuzz.py --first $(or $(FIRST),1) --programs $(or $(PROGRAMS),100000)

compare-gpu: ## The same for PROGRAMS (20000) on the CPU that stands in for a GPU
	$(call need,test)
	@$(call configure,ON)
	@$(build) --target model_runner
	@SKEIN_GPU=host $(call compare_on_gpu,20000)

compare-saves: ## Run MODELS (2000) random models from seed FIRST (1) through rollbacks, copies and saves
	$(call need,test)
	@$(call configure,ON)
	@$(build) --target model_runner
	@$(PYTHON) -B tests/language/fuzz_saves.py --first $(or $(FIRST),1) --models $(or $(MODELS),2000)

compare-minds: ## Run HANDLERS (100000) random handlers of minds from seed FIRST (1), compiled and not, and through saves
	$(call need,test)
	@$(call configure,ON)
	@$(build) --target model_runner
	@$(PYTHON) -B tests/language/fuzz_minds.py --first $(or $(FIRST),1) --handlers $(or $(HANDLERS),100000)

compare-maths: ## Check each maths function of edition 2 against MPFR, on ROUNDS (250) of 40,000 random arguments
	$(call need,test)
	@$(call configure,ON)
	@$(build) --target base_tests
	@SKEIN_MATHS_ROUNDS=$(or $(ROUNDS),250) $(BUILD)/tests/base/base_tests --gtest_brief=1 --gtest_filter='*OneUlp*'

fuzz: ## Fuzz each reader of files, or ONLY="readers", for FUZZ_SECONDS (60)
	$(call need,fuzz)
	@fuzz/run $(or $(FUZZ_SECONDS),60) $(ONLY)

package: all ## Build a Debian package, and an archive that can be unpacked anywhere, in build/release
	$(call need,deb)
	@cd $(BUILD) && cpack
	@scripts/make-archive $(BUILD) $(BUILD)

install: all ## Install under PREFIX (/usr/local)
	@cmake --install $(BUILD) $(if $(PREFIX),--prefix '$(PREFIX)')

clean: ## Remove everything that was built
	rm -rf build

help: ## List these
	@awk -F ':.*## ' 'NF == 2 && /^[a-z]/ { printf "make %-8s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)
	@echo 'SKEIN_MPI=no builds without Open MPI. SKEIN_INSTALL=no installs no Debian packages.'
