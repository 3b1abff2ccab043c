"""Gathers what a plan emits: its kernels, its algorithm and ops, and the maps that they hold."""

from dataclasses import dataclass
from functools import partial

from itgen.codegen.arithmetic import Arithmetic, arithmetic
from itgen.codegen.composite import BuiltLogs, inversion_part, log_arithmetic
from itgen.codegen.maps.held import Block, HeldMap, place
from itgen.codegen.maps.registry import MapFunction
from itgen.codegen.parts import Context, Part
from itgen.codegen.plugins import part_maker
from itgen.codegen.render import render
from itgen.model.backends import backend_named
from itgen.model.plan import Plan


@dataclass(frozen=True)
class Assembly:
    """The first part is the inversion's. Its maps lie in PREFIX_tables(), as the plan places
    them, and those of the ops in PREFIX_op_tables(), which is always static."""

    plan: Plan
    prefix: str
    arithmetic: Arithmetic
    parts: list[Part]
    blocks: list[Block]

    @property
    def static_blocks(self) -> list[Block]:
        built = "tables" if self.plan.tables == "runtime" else None
        return [block for block in self.blocks if block.accessor != built]

    @property
    def maps(self) -> list[HeldMap]:
        """Those that a map function applies."""
        held = (each for block in self.blocks for each in block.maps)
        return [each for each in held if not isinstance(each, BuiltLogs)]

    @property
    def functions(self) -> list[MapFunction]:
        return list(dict.fromkeys(held.function for held in self.maps))

    def render(self, part: Part, template: str) -> str:
        text = render(template, self.prefix, plan=self.plan, k=self.arithmetic, **part.values)
        ends_the_code = part is self.parts[-1] and template == part.source
        if ends_the_code and self.plan.over and self.plan.tables == "static":
            # Their entries are not words, so they lie in no block.
            text += render("composite/static_tables.c.j2", self.prefix, k=self.arithmetic)
        return text


def assemble(plan: Plan, prefix: str) -> Assembly:
    kernels: Arithmetic
    if plan.over:
        kernels = log_arithmetic(plan, plan.over)
        invert = partial(inversion_part, plan.over)
    else:
        kernels = arithmetic(plan.field, backend_named(plan.backend), plan.kernels, prefix)
        invert = partial(part_maker("algorithms", plan.algorithm))
    context = Context(plan, kernels, prefix)
    inversion = invert(context)
    ops = [part_maker("ops", op.name)(op, context) for op in plan.ops]
    blocks = [
        place("tables", inversion.maps),
        place("op_tables", (held for part in ops for held in part.maps)),
    ]
    return Assembly(plan, prefix, kernels, [inversion, *ops], [b for b in blocks if b.maps])
