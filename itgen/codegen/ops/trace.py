"""The trace, from the trace vector."""

from itgen.codegen.ops.shared import parity_lines
from itgen.codegen.parts import Context, Part, Timed
from itgen.model.ops import Trace


def part(op: Trace, context: Context) -> Part:
    vector = context.arithmetic.basis.trace_vector()
    # Each result goes to a word that the next call reads.
    word = (vector.bit_length() - 1) // 64
    return Part(
        "Trace",
        "ops/trace.c.j2",
        "ops/trace.h.j2",
        values={"lines": parity_lines("trace", "a", vector)},
        timed={"trace": Timed(f"x[{word}] ^= c[0] ^ (uint64_t){{p}}_trace(x);")},
    )
