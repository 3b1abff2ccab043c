"""Checks each linear map in the built code: on a whole basis, and then in every table row."""

from pathlib import Path

from itgen.codegen.assembly import assemble
from itgen.codegen.maps.held import HeldMap
from itgen.errors import RunError
from itgen.measure.verify.build import Build
from itgen.measure.verify.calls import Call, make_calls
from itgen.measure.verify.functions import Function
from itgen.measure.verify.outcome import CannotCheck, Check, cause_of
from itgen.measure.verify.reference import Reference
from itgen.measure.verify.results import short
from itgen.model.table import Table
from itgen.wording import counted


def check_maps(build: Build, reference: Reference) -> Check:
    blocks = assemble(build.plan, build.inner_prefix).blocks
    maps = [held for block in blocks for held in block.maps]
    try:
        unit = build.harness("maps", blocks=blocks, inner=build.inner_prefix)
        program = build.link("maps", [build.harness("exercise"), unit], for_runner=True)
    except RunError as error:
        raise CannotCheck(
            "the source lacks the plan's maps under the names that itgen gave them, so its tables "
            f"were only sampled, by the calls of its functions ({cause_of(error)})"
        ) from None
    names, faults = [held.name for held in maps], []
    for held in maps:
        fault = _wrong_image(build, program, names, held, reference)
        if fault := fault or _wrong_row(build, program, names, held):
            faults.append(f"{build.inner_prefix.upper()}_{held.name} ({held.method}) {fault}")
    size = sum(held.size_bytes for held in maps)
    detail = f"{counted(len(maps), 'map')} of {size:,} bytes in all, on a basis and in every row"
    return Check.of("maps", detail, faults)


def _images(held: HeldMap, reference: Reference) -> list[int]:
    if held.power is None:
        # The meaning of any other map is checked by the calls of the function that holds it.
        return list(held.linear_map().images)
    image_of_x = 0b10
    for _ in range(held.power):
        image_of_x = reference.sqr(image_of_x)
    return reference.powers(image_of_x, reference.degree)


def _wrong_image(
    build: Build, program: Path, names: list[str], held: HeldMap, reference: Reference
) -> str:
    images = _images(held, reference)
    on_basis = ((1 << bit, image) for bit, image in enumerate(images))
    expected = {0: 0} | dict(enumerate(images) if held.listed else on_basis)
    calls = [Call(Function(held.name), (value,)) for value in expected]
    answers = make_calls(build, program, names, calls)
    for (value, image), answer in zip(expected.items(), answers, strict=False):
        if answer.mishap or answer.result != image:
            error = f"is off by {short(answer.result ^ image)}"
            return f"on {short(value)} {answer.mishap or error}"
    return ""


def _wrong_row(build: Build, program: Path, names: list[str], held: HeldMap) -> str:
    """A matrix has a row for each bit, and a list one for each input, so those are done."""
    if held.listed or not isinstance(held.method, Table):
        return ""
    shape = (held.function.input_bits, build.plan.field.words, held.method.block)
    verdict = build.run(program, "sweep", names.index(held.name), *shape).strip()
    return "" if verdict == "linear" else f"has a wrong row, read for {short(int(verdict, 16))}"
