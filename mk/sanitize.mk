# Checks that need a build of their own, each in a folder under $(B).

# Fuzzing, under ASan and UBSan. `check-fuzz` replays test/fuzz/findings and makes a short seeded
# run; `fuzz` runs each target for FUZZ_SECONDS, and keeps its corpus.
FUZZ_TARGETS := $(shell sed -n 's/^const Registration [a-z_]*."\([a-z_-]*\)".*/\1/p' $(srcdir)/test/fuzz/*.cc)
FUZZ_SECONDS := 300
FUZZ_CXX := clang++
FUZZER := $(B)/fuzz/bin/fuzz
SANITIZE := -O1 -gline-tables-only -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all

$(B)/bin/fuzz: $(call objects,$(call sources,test/fuzz) $(addprefix tools/miniclick/,args.cc graph.cc lexer.cc parser.cc text.cc error.cc))
$(B)/bin/fuzz: PROGRAM_LIBS := -fsanitize=fuzzer
$(call objects,test/fuzz/texts.cc): EXTRA += $(MINICLICK_INCLUDES)
$(call objects,$(call sources,test/fuzz)): EXTRA += -O0 -fno-sanitize=fuzzer-no-link,undefined
# The parser's numbers come from args.cc, and nothing else there is linked.
$(B)/bin/fuzz: EXTRA += -fno-sanitize=vptr

$(FUZZER): always
	+@$(MAKE) --no-print-directory B=$(B)/fuzz CXX=$(FUZZ_CXX) CXXFLAGS='$(SANITIZE)' $@

# Runs target $(1) with the corpus in folder $(2), and libFuzzer's flags $(3).
run_fuzzer = cd $(srcdir) && mkdir -p $(2) && PATHVAL_FUZZ=$(1) PATHVAL_FUZZ_SEEDS=$(2) $(FUZZER) $(3) \
    -max_len=8192 -timeout=25 -artifact_prefix=$(2)- $(2) $(wildcard $(srcdir)/test/fuzz/findings/$(1)) > $(2).log 2>&1 \
    && echo "fuzz $(1): $$(tail -n 1 $(2).log)" || { tail -n 40 $(2).log; false; }

fuzz: $(FUZZ_TARGETS:%=fuzz-%)
fuzz-%: $(FUZZER)
	@$(call run_fuzzer,$*,$(B)/fuzz/corpus/$*,-max_total_time=$(FUZZ_SECONDS) -entropic_scale_per_exec_time=1)

check-fuzz: $(FUZZ_TARGETS:%=check-fuzz-%)
check-fuzz-%: $(FUZZER)
	@rm -rf $(B)/fuzz/short/$*
	@$(call run_fuzzer,$*,$(B)/fuzz/short/$*,-seed=1 -runs=1500)

# The tests with threads, on Click, with our code under ThreadSanitizer. FastClick calls
# aligned_alloc() in a way that the sanitizer refuses, and it cannot see how Click stops its threads
# for a hot swap. Nor can it see the lock of Click's pool of free packets. So on a busy machine, where
# one thread frees many of the other's, it may report a race between two uses of a packet's memory.
check-threads: $(B)/venv/ready
	+@$(MAKE) --no-print-directory B=$(B)/tsan kernel_prefix= fastclick_prefix= \
	    SANITIZED='-O1 -g1 -fsanitize=thread' all $(B)/tsan/bin/unit-tests
	$(B)/tsan/bin/unit-tests --gtest_brief=1 --gtest_filter='*Thread*'
	cd $(srcdir) && PATHVAL_BUILD=$(B)/tsan PATHVAL_PRELOAD=$$($(CXX) -print-file-name=libtsan.so) PYTHONPATH=tools \
	    TSAN_OPTIONS=history_size=7:suppressions=$(abspath $(srcdir))/test/click/tsan-suppressions \
	    $(PYTHON) -m pytest -q test/click/test_*threads.py -k 'not hot_swap' $(PYTEST_FLAGS)

# Switches off each check in lib/ in turn, and requires a test to fail.
check-mutants: $(B)/venv/ready
	$(PYTHON) $(srcdir)/test/mutants/run.py $(B)/mutants $(MAKE) '$(MUTANTS)'

.PHONY: fuzz check-fuzz check-threads check-mutants
