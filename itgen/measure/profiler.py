"""This host's profile: from the cache where it has one, else measured."""

from collections.abc import Sequence

from itgen.algebra.composite import Composite
from itgen.algebra.field import Field
from itgen.measure.cache import Cache
from itgen.measure.compiler import find_compiler
from itgen.measure.host import describe_machine, resolve_backend
from itgen.model.profile import FieldProfile, Profile
from itgen.observer import SILENT, Observer


def measure_profile(
    fields: Sequence[Field],
    *,
    over: int | None = None,
    backend: str | None = None,
    cc: str | None = None,
    quick: bool = False,
    refresh: bool = False,
    accept_quick: bool = False,
    observer: Observer = SILENT,
) -> Profile:
    """With `accept_quick`, any cached costs serve, and are used without a notice."""
    composites = {field: Composite.of(field.degree, over) for field in fields} if over else {}
    resolved, compiler = resolve_backend(backend), find_compiler(cc)
    cache = Cache(describe_machine(compiler), resolved, observer)
    wanted = list(dict.fromkeys(fields))
    entries: dict[Field, FieldProfile] = {}
    for field in [] if refresh else wanted:
        cached = cache.load(field, composites.get(field))
        if cached and (quick or accept_quick or not cached.quick):
            entries[field] = cached
    if entries and not accept_quick:
        degrees = ", ".join(str(field.degree) for field in entries)
        observer.notice(f"using the cached costs for m = {degrees}; --refresh measures them again")

    missing = [field for field in wanted if field not in entries]
    for index, field in enumerate(missing):
        composite = composites.get(field)
        if accept_quick:
            name = composite.name if composite else field
            observer.notice(f"no costs are cached for {name} on this CPU: measuring them now")
        # A run that the cache serves whole need not load the code generator.
        from itgen.measure.composite_costs import measure_composite
        from itgen.measure.field_costs import left_out, measure_field
        from itgen.measure.timing import Stage

        stage = Stage(observer, "", index / len(missing), (index + 1) / len(missing))
        if composite:
            entry = measure_composite(
                field, composite, resolved, compiler, quick=quick, stage=stage
            )
        else:
            entry = measure_field(field, resolved, compiler, quick=quick, stage=stage)
            _notice_gaps(entry, left_out(entry), observer)
        cache.store(entry)
        entries[field] = entry
    return cache.profile_of([entries[field] for field in wanted])


def _notice_gaps(entry: FieldProfile, gaps: list[str], observer: Observer) -> None:
    name = f"GF(2^{entry.field.degree})"
    if gaps:
        cap = (entry.memory_cap_bytes or 0) >> 20
        observer.notice(f"{name}: left out, as over the {cap} MiB cap: {', '.join(gaps)}")
    if entry.doubt:
        observer.notice(entry.doubt)
    if not entry.huge_pages:
        observer.notice(f"{name}: huge pages were not granted, so runtime tables got small ones")
