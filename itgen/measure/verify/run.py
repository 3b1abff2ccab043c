"""Decides which checks apply to a plan, and runs them."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from itgen.errors import RunError
from itgen.measure.host import missing_features
from itgen.measure.verify.build import Build
from itgen.measure.verify.disassembly import check_disassembly
from itgen.measure.verify.maps import check_maps
from itgen.measure.verify.memcheck import check_under_valgrind
from itgen.measure.verify.outcome import CannotCheck, Check, cause_of
from itgen.measure.verify.reference import Reference
from itgen.measure.verify.results import check_functions
from itgen.measure.verify.timing import check_timing
from itgen.model.backends import backend_named
from itgen.model.plan import Plan
from itgen.model.program import Multiply, Square
from itgen.observer import Observer
from itgen.wording import counted

_CONSTANTS = ("DEGREE", "WORDS", "BYTES", "TABLE_BYTES", "CONSTANT_TIME")
_BEYOND_VALGRIND = {"avx512f", "gfni", "vpclmulqdq"}
_INIT_FOUND_NO_CPU = 1


def run_checks(build: Build, observer: Observer) -> Iterator[Check]:
    yield check_program(build.plan)
    observer.progress("Building", 0, 1)
    reference = Reference(build.plan.field.exponents)
    program = build.folder / "exercise"
    try:
        objects = [*build.library(), build.harness("exercise")]
        build.link(program.name, objects, for_runner=True)
    except RunError as error:
        yield Check("build", "failed", "the code does not build", (cause_of(error),))
        cannot_read = cannot_run = "the code does not build"
    else:
        yield Check("build", "passed", "compiled as a unit of its own, and linked")
        started = _attempt("start", partial(_check_start, build, program))
        yield started
        cannot_read = "the code did not start properly" * (started.status == "failed")
        cannot_run = cannot_read or "the code does not run here" * (started.status != "passed")

    checks: dict[str, Callable[[], Check]] = {
        "functions": partial(check_functions, build, program, reference),
        "maps": partial(check_maps, build, reference),
        "valgrind": partial(check_under_valgrind, build),
        "disassembly": partial(check_disassembly, build),
        "timing": partial(check_timing, build),
    }
    needless = _needless_checks(build)
    for done, (name, check) in enumerate(checks.items()):
        observer.progress(f"Checking: {name}", done, len(checks))
        if name in needless:
            yield Check(name, "not-applicable", needless[name])
        elif obstacle := cannot_read if name == "disassembly" else cannot_run:
            yield Check(name, "unchecked", obstacle)
        else:
            yield _attempt(name, check)


def check_program(plan: Plan) -> Check:
    if plan.program is None:
        return Check("program", "not-applicable", f"{plan.algorithm} has no program")
    exponents = [1]
    for node in plan.program:
        if isinstance(node, Multiply):
            exponents.append(exponents[node.left] + exponents[node.right])
        else:
            squarings = node.count if isinstance(node, Square) else node.power
            exponents.append(exponents[node.source] * 2**squarings)
    wanted = f"2^{plan.field.degree} - 2"
    is_right = exponents[-1] == 2**plan.field.degree - 2
    detail = f"{counted(len(plan.program), 'node')}, which must make the exponent {wanted}"
    return Check.of("program", detail, [] if is_right else [f"the exponent is not {wanted}"])


def _needless_checks(build: Build) -> dict[str, str]:
    """Why each check that does not apply does not."""
    plan, needless = build.plan, {}
    if not plan.memory_bytes + plan.ops_memory_bytes:
        needless["maps"] = "the code holds no table or matrix"
    if not plan.inversion_is_constant_time:
        leak_checks = ("valgrind", "disassembly", "timing")
        return needless | dict.fromkeys(leak_checks, "the plan does not claim constant time")
    if build.runner:
        return needless | {
            "valgrind": "it cannot look inside a runner, so the disassembly is checked",
            "timing": "times under a runner are not the CPU's",
        }
    if _BEYOND_VALGRIND & set(backend_named(plan.backend).features):
        reason = f"it cannot run {plan.backend}, so the disassembly is checked"
        return needless | {"valgrind": reason}
    return needless | dict.fromkeys(("disassembly", "timing"), "valgrind covers this back end")


def _attempt(name: str, check: Callable[[], Check]) -> Check:
    try:
        return check()
    except (CannotCheck, RunError) as error:
        return Check(name, "unchecked", cause_of(error))


def _check_start(build: Build, program: Path) -> Check:
    plan, path, crash = build.plan, build.folder / "start", ""
    path.write_text("")
    try:
        build.run(program, "start", path)
    except RunError as error:
        crash = cause_of(error)
    numbers = [int(word) for word in path.read_text().split()]
    if not numbers:
        advice = "check --runner" if build.runner else "for another CPU's code, give --runner"
        raise CannotCheck(f"{crash or 'the test program did not run'}; {advice}")
    field, table_bytes = plan.field, plan.memory_bytes + plan.ops_memory_bytes
    expected = (field.degree, field.words, -(-field.degree // 8), table_bytes, plan.constant_time)
    faults = [
        f"{build.prefix.upper()}_{name} is {found}, but the plan makes it {wanted:d}"
        for name, found, wanted in zip(_CONSTANTS, numbers, expected, strict=False)
        if found != wanted
    ]
    statuses = numbers[len(_CONSTANTS) :]
    missing = ", ".join(missing_features(backend_named(plan.backend))).upper()
    if not faults and statuses == [_INIT_FOUND_NO_CPU] * 2 and (build.runner or missing):
        lack = (
            "the runner lacks an instruction set" if build.runner else f"this CPU lacks {missing}"
        )
        raise CannotCheck(f"{lack}; use a CPU or a --runner that runs {plan.backend}")
    if crash or statuses != [0, 0]:
        faults.append(f"{build.prefix}_init: {crash or f'two calls returned {statuses}'}")
    return Check.of("start", "the header's constants, and init called twice", faults)
