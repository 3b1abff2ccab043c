"""A plan as one shell word, so that a generated file can state the command that remakes it.

    BACKEND/TABLES/KERNELS/CHAIN/PREDICTED,UNIT[/OPS]

A step of the chain is `a:b`, then `+POWER@METHOD` for each map that it applies. An
algorithm that has no chain stands there by name.
"""

import re

import msgspec

from itgen.algebra.field import Field
from itgen.errors import InputError
from itgen.model.chain import Link, chain_program, program_chain
from itgen.model.kernels import Kernels
from itgen.model.methods import method_named
from itgen.model.ops import parse_op, spell_op
from itgen.model.plan import Plan

_MAP = r"\+(\d{1,4})@([a-z0-9]+)"
_LINK = re.compile(rf"(\d{{1,4}}):(\d{{1,4}})((?:{_MAP})*)")
_SWITCHES = {"lazy": ("full", "lazy"), "inline": ("called", "inline")}


def recipe(plan: Plan) -> str | None:
    """None if the program is no plain chain."""
    chain = program_chain(plan.program) if plan.program else []
    if chain is None:
        return None
    kernels = ",".join(
        _SWITCHES[key][value] if key in _SWITCHES else value
        for key, value in msgspec.structs.asdict(plan.kernels).items()
    )
    steps = ",".join(
        f"{link.a}:{link.b}" + "".join(f"+{power}@{method.name}" for power, method in link.maps)
        for link in chain
    )
    inversion = steps if plan.program else plan.algorithm
    words = [plan.backend, plan.tables, kernels, inversion, f"{plan.predicted:.1f},{plan.unit}"]
    return "/".join(words + [",".join(map(spell_op, plan.ops))] * bool(plan.ops))


def plan_from_recipe(field: Field, text: str) -> Plan:
    """The plan that emits the same bytes. It makes no claim to be optimal."""
    try:
        backend, tables, kernels, steps, cost, *ops = text.split("/")
        predicted, unit = cost.split(",")
        plan = Plan.for_program(
            None if steps == "divsteps" else chain_program(_parse_chain(steps)),
            algorithm="divsteps" if steps == "divsteps" else "itoh-tsujii",
            field=field,
            backend=backend,
            model="best",
            tables=tables,  # type: ignore[arg-type]  # the conversion below checks it
            kernels=_parse_kernels(kernels),
            predicted=float(predicted),
            unit=unit,
            proven_optimal=False,
            lower_bound=None,
        ).with_ops(tuple(parse_op(op) for words in ops for op in words.split(",")))
        return msgspec.json.decode(msgspec.json.encode(plan), type=Plan)
    except (ValueError, KeyError, msgspec.MsgspecError) as error:
        cause = f": {error}" if isinstance(error, InputError) else ""
        raise InputError(
            f"the recipe is damaged, or is not for {field}{cause}.\n"
            "Copy the whole command from the top of the generated file."
        ) from error


def _parse_kernels(text: str) -> Kernels:
    words = zip(Kernels.__struct_fields__, text.split(","), strict=True)
    values = {key: bool(_SWITCHES[key].index(w)) if key in _SWITCHES else w for key, w in words}
    return msgspec.convert(values, Kernels)


def _parse_chain(text: str) -> list[Link]:
    return [_parse_link(step) for step in text.split(",") if text]


def _parse_link(text: str) -> Link:
    link = _LINK.fullmatch(text)
    if not link:
        raise InputError(f"{text[:40]!r} is no step")
    maps = re.findall(_MAP, link[3])
    return Link(int(link[1]), int(link[2]), tuple((int(n), method_named(name)) for n, name in maps))
