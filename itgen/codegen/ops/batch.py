"""Simultaneous inversion, by Montgomery's trick on a tree of products."""

from itgen.codegen.parts import Context, Part, Timed
from itgen.model.ops import Batch

_STACK_BYTES = 16 << 10
_TIMED_ELEMENTS = 1024

# The elements stay between calls. Inverting is a permutation, so once filled they stay varied.
_TIMED = (
    f"static uint64_t many[{_TIMED_ELEMENTS}][{{P}}_WORDS]; static int filled; "
    f"for (; filled < {_TIMED_ELEMENTS}; filled++) "
    "{ {p}_mul(x, x, c); {p}_add(many[filled], x, c); } "
    f"{{p}}_add(many[0], x, c); {{p}}_inv_batch(many[0], many[0], {_TIMED_ELEMENTS}); "
    "{p}_add(x, many[0], c);"
)


def group_size(words: int) -> int:
    """How many elements share one inversion. Each takes two nodes, of whole limbs."""
    node_bytes = 16 * -(-words // 2)
    return _STACK_BYTES // (2 * node_bytes)


def part(op: Batch, context: Context) -> Part:
    group = group_size(context.plan.field.words)
    return Part(
        "Simultaneous inversion",
        "ops/batch.c.j2",
        "ops/batch.h.j2",
        # Each element has a byte too, to say that it is zero.
        values={"group": group, "stack_kib": -(-(_STACK_BYTES + group) // 1024)},
        timed={"inv_batch": Timed(_TIMED, calls=_TIMED_ELEMENTS)},
    )
