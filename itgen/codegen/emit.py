"""A plan as a header and a source file."""

import re
from dataclasses import dataclass

from itgen.codegen.assembly import assemble
from itgen.codegen.families import FAMILIES
from itgen.codegen.preamble import comment_lines, description, is_generated
from itgen.codegen.render import render
from itgen.errors import InputError
from itgen.model.plan import Plan

__all__ = ["Sources", "check_prefix", "is_generated", "render_c"]

# The C text is about 2.4 times the tables, and a compiler needs some 20 times them in memory.
MAX_STATIC_BYTES = 128 << 20
MAX_RUNTIME_BYTES = 1 << 30
_MAX_PREFIX_LENGTH = 64


@dataclass(frozen=True)
class Sources:
    prefix: str
    header: str
    source: str

    @property
    def files(self) -> dict[str, str]:
        return {f"{self.prefix}.h": self.header, f"{self.prefix}.c": self.source}


def check_prefix(prefix: str) -> None:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", prefix) or len(prefix) > _MAX_PREFIX_LENGTH:
        raise InputError(
            f"the prefix {prefix[:_MAX_PREFIX_LENGTH]!r} is not a C identifier: use up to "
            f"{_MAX_PREFIX_LENGTH} letters, digits and underscores, and no digit first"
        )


def render_c(
    plan: Plan, *, prefix: str | None = None, banner: str = "", inline: bool = False
) -> Sources:
    """The C for a plan. `inline` puts add, mul and sqr in the header."""
    prefix = f"gf{plan.field.degree}" if prefix is None else prefix
    check_prefix(prefix)
    _check_table_size(plan)
    assembly = assemble(plan, prefix)
    backend = assembly.arithmetic.backend
    banner_lines = comment_lines(banner)
    parts = assembly.parts
    values = {
        "plan": plan,
        "inline": inline,
        "banner": banner_lines,
        "description": description(assembly, inline=inline, banner=bool(banner_lines)),
        "k": assembly.arithmetic,
        "cpu": FAMILIES[backend.family].cpu_check(backend.features),
        "functions": assembly.functions,
        "blocks": assembly.blocks,
        "static_blocks": assembly.static_blocks,
        "builds_tables": assembly.static_blocks != assembly.blocks,
        "part_sources": [(part.title, assembly.render(part, part.source)) for part in parts],
        "part_headers": [assembly.render(part, part.header) for part in parts if part.header],
    }
    return Sources(
        prefix,
        render("field/header.h.j2", prefix, **values),
        render("field/source.c.j2", prefix, **values),
    )


def _check_table_size(plan: Plan) -> None:
    is_static = plan.tables == "static"
    limit = MAX_STATIC_BYTES if is_static else MAX_RUNTIME_BYTES
    if plan.ops_memory_bytes > MAX_STATIC_BYTES:
        raise InputError(
            f"the ops' tables hold over {MAX_STATIC_BYTES >> 20} MiB: search with a lower --ops-mem"
        )
    if plan.memory_bytes > limit:
        raise InputError(
            f"the plan's tables hold {plan.memory_bytes >> 20} MiB, over the limit of "
            f"{limit >> 20} MiB for {plan.tables} ones: search with a lower --mem"
            + " or with --tables runtime"
            * is_static
        )
