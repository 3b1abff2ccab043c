"""A plan, or one for each of several back ends, as a header and a source file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from itgen.codegen import dispatch
from itgen.codegen.assembly import Assembly, assemble
from itgen.codegen.families import FAMILIES
from itgen.codegen.preamble import comment_lines, description, is_generated
from itgen.codegen.render import render
from itgen.errors import InputError
from itgen.model.plan import MAX_TABLE_BYTES, Plan

__all__ = ["Sources", "as_plans", "check_prefix", "is_generated", "render_c"]

_MAX_PREFIX_LENGTH = 64
_RESERVED_PREFIXES = ("atomic", "cnd", "mtx", "thrd")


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
    if prefix in _RESERVED_PREFIXES:
        raise InputError(f"C's own library has names that start with {prefix}_: use another prefix")


def as_plans(plan: Plan | Sequence[Plan], *, inline: bool) -> list[Plan]:
    """One or more plans that can share a file, the best back end first."""
    return dispatch.in_order_of_choice([plan] if isinstance(plan, Plan) else plan, inline=inline)


def render_c(
    plan: Plan | Sequence[Plan],
    *,
    prefix: str | None = None,
    banner: str = "",
    inline: bool = False,
) -> Sources:
    """The C for a plan. `inline` puts add, mul and sqr in the header.

    Several plans for one field, each for another back end, give functions that pick at run time.
    """
    plans = as_plans(plan, inline=inline)
    prefix = f"gf{plans[0].field.degree}" if prefix is None else prefix
    check_prefix(prefix)
    for each in plans:
        _check_table_size(each)
    dispatches = len(plans) > 1
    assemblies = [
        assemble(each, f"{prefix}_{each.backend}" if dispatches else prefix) for each in plans
    ]
    if is_generated(banner):
        raise InputError("the banner is a file that itgen wrote: give one with your own text")
    banner_lines = comment_lines(banner)
    common = {
        "inline": inline,
        "banner": banner_lines,
        "description": description(assemblies, prefix, inline=inline, banner=bool(banner_lines)),
        "builds_tables": any(map(_builds_tables, assemblies)),
        "shared": dispatch.Tables(assemblies, prefix) if dispatches else None,
        "conditions": {
            each.plan.backend: FAMILIES[each.arithmetic.backend.family].condition
            for each in assemblies
        },
    }
    header = render("field/header.h.j2", prefix, **common, **_header_values(assemblies, prefix))
    bodies = {
        each.plan.backend: render("field/body.c.j2", each.prefix, **common | _body_values(each))
        for each in assemblies
    }
    functions = dispatch.prototypes(header, prefix)
    source = render("field/source.c.j2", prefix, **common, bodies=bodies, prototypes=functions)
    return Sources(prefix, header, source)


def _builds_tables(assembly: Assembly) -> bool:
    return assembly.static_blocks != assembly.blocks


def _header_values(assemblies: Sequence[Assembly], prefix: str) -> dict[str, object]:
    """The header promises only what every back end keeps."""
    headers: dict[str, str] = {}
    for assembly in (replace(each, prefix=prefix) for each in assemblies):
        claims = [assembly.plan.inversion_is_constant_time]
        claims += [op.constant_time for op in assembly.plan.ops]
        for part, constant_time in zip(assembly.parts, claims, strict=True):
            if part.header and not (constant_time and part.header in headers):
                headers[part.header] = assembly.render(part, part.header)
    plans = [each.plan for each in assemblies]
    return {
        "plan": plans[0],
        "k": assemblies[0].arithmetic,
        "checks_cpu": all(each.arithmetic.backend.features for each in assemblies),
        "constant_time": all(each.constant_time for each in plans),
        "inversion_is_constant_time": all(each.inversion_is_constant_time for each in plans),
        "part_headers": list(headers.values()),
    }


def _body_values(assembly: Assembly) -> dict[str, object]:
    backend = assembly.arithmetic.backend
    sources = [(part.title, assembly.render(part, part.source)) for part in assembly.parts]
    return {
        "plan": assembly.plan,
        "k": assembly.arithmetic,
        "cpu": FAMILIES[backend.family].cpu_check(backend.features),
        "functions": assembly.functions,
        "blocks": assembly.blocks,
        "static_blocks": assembly.static_blocks,
        "builds_tables": _builds_tables(assembly),
        "part_sources": sources,
    }


def _check_table_size(plan: Plan) -> None:
    limit, ops_limit = MAX_TABLE_BYTES[plan.tables], MAX_TABLE_BYTES["static"]
    if plan.ops_memory_bytes > ops_limit:
        raise InputError(
            f"the ops' tables hold over {ops_limit >> 20} MiB: search with a lower --ops-mem"
        )
    if plan.memory_bytes > limit:
        raise InputError(
            f"the plan's tables hold {plan.memory_bytes >> 20} MiB, over the limit of "
            f"{limit >> 20} MiB for {plan.tables} ones: search with a lower --mem"
            + " or with --tables runtime"
            * (plan.tables == "static")
        )
