# The generated files are committed, so only `regen` and `regen-check` need itgen.

ITGEN ?= itgen
CFLAGS ?= -O2 -Wall -Wextra
SOURCES := src/main.c src/gen/aes.c src/gen/gf64.c

build/demo: $(SOURCES) $(wildcard src/gen/*.h)
	mkdir -p build
	$(CC) $(CPPFLAGS) $(CFLAGS) -Isrc/gen $(SOURCES) $(LDFLAGS) -o $@

.PHONY: test regen regen-check clean

test: build/demo
	build/demo

regen:
	$(ITGEN) regen

regen-check:
	$(ITGEN) regen --check

clean:
	rm -rf build
