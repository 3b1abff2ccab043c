"""Runs emitted code as a program of its own, which sanitizers and emulators need."""

import subprocess

from emitted import STRICT, compile_c, require_cpu, write_c
from support import require_tool

from itgen.model.backends import BACKENDS
from itgen.model.kernels import default_kernels
from itgen.model.plan import Plan

SANITIZED = ["-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]

# The arrays have exactly n elements, so that a sanitizer sees any access beyond them.
_MAIN = """#include "f.h"
#include <stdio.h>
#include <stdlib.h>
#define each(function) for (size_t i = 0; i < n; i++) function(r + i * F_WORDS, a + i * F_WORDS)
int main(int argc, char **argv)
{
    const size_t n = (size_t)atol(argv[argc - 1]), size = 8 * F_WORDS;
    uint64_t *a = malloc(n * size), *r = malloc(n * size);
    if (f_init() || fread(a, size, n, stdin) != n) return 1;
    STATEMENT;
    fwrite(r, size, n, stdout);
    free(a);
    free(r);
    return 0;
}
"""


def divsteps_plan(field, backend):
    return Plan.for_program(
        None,
        algorithm="divsteps",
        field=field,
        backend=backend,
        model="best",
        tables="static",
        kernels=default_kernels(field, BACKENDS[backend]),
        predicted=100.0,
        unit="ticks",
        proven_optimal=False,
        lower_bound=None,
    )


def build_driver(plan, statement, folder, cc, flags):
    """A function of a list of values: the n elements that the C statement makes in r from a."""
    if plan.backend == "pmull":
        runner = [require_tool("qemu-aarch64")]
    else:
        require_cpu(plan.backend)
        # Older sanitizer runtimes crash at random under a kernel's wider address randomisation.
        runner = [require_tool("setarch"), "-R"]
    main, program, size = folder / "main.c", folder / "main", 8 * plan.field.words
    main.write_text(_MAIN.replace("STATEMENT", statement))
    compile_c(cc, *STRICT, *flags, main, write_c(plan, folder, prefix="f"), "-o", program)

    def drive(values):
        data = b"".join(value.to_bytes(size, "little") for value in values)
        done = subprocess.run([*runner, program, str(len(values))], input=data, capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")
        starts = range(0, len(done.stdout), size)
        return [int.from_bytes(done.stdout[start : start + size], "little") for start in starts]

    return drive
