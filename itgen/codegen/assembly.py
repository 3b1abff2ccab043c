"""Gathers what a plan emits: its kernels, its algorithm and ops, and the maps that they hold."""

from dataclasses import dataclass

from itgen.codegen.arithmetic import Arithmetic, arithmetic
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
        return [held for block in self.blocks for held in block.maps]

    @property
    def functions(self) -> list[MapFunction]:
        return list(dict.fromkeys(held.function for held in self.maps))

    def render(self, part: Part, template: str) -> str:
        return render(template, self.prefix, plan=self.plan, k=self.arithmetic, **part.values)


def assemble(plan: Plan, prefix: str) -> Assembly:
    kernels = arithmetic(plan.field, backend_named(plan.backend), plan.kernels, prefix)
    context = Context(plan, kernels, prefix)
    inversion = part_maker("algorithms", plan.algorithm)(context)
    ops = [part_maker("ops", op.name)(op, context) for op in plan.ops]
    blocks = [
        place("tables", inversion.maps),
        place("op_tables", (held for part in ops for held in part.maps)),
    ]
    return Assembly(plan, prefix, kernels, [inversion, *ops], [b for b in blocks if b.maps])
