"""What the linear ops have in common."""

from collections.abc import Callable

from itgen.algebra.linear import LinearMap
from itgen.codegen.families import FAMILIES
from itgen.codegen.kernels.circuit import WORD, Limb
from itgen.codegen.maps.held import HeldMap
from itgen.codegen.maps.registry import MapFunction
from itgen.codegen.parts import Context, Timed
from itgen.codegen.statements import Body
from itgen.model.ops import MapShape

# Up to so many bits are picked one by one; more are masked, and their word folded in six steps.
_MOST_PICKED_BITS = 8


def hold(
    shape: MapShape, context: Context, meaning: str, linear_map: Callable[[], LinearMap]
) -> HeldMap:
    function = MapFunction(context.plan.field, shape.method, shape.input_bits, shape.output_bits)
    return HeldMap(shape.name, function, meaning, linear_map)


def lower(outputs: list[Limb], context: Context) -> Body:
    family = FAMILIES[context.arithmetic.backend.family]
    return family.lower(outputs, context.plan.field, context.prefix)


def timed_map(function: str) -> Timed:
    """One map applied again and again would touch few rows, so a varying value is mixed in."""
    return Timed(f"{{p}}_add(x, x, c); {{p}}_{function}(x, x);")


def parity_lines(name: str, array: str, bits: int) -> list[str]:
    """C that declares `name` as the sum, 0 or 1, of these bits of an array of words."""
    places = [divmod(bit, 64) for bit in range(bits.bit_length()) if bits >> bit & 1]
    if len(places) <= _MOST_PICKED_BITS:
        terms = [f"{array}[{word}]" + f" >> {shift}" * bool(shift) for word, shift in places]
        total = f"({' ^ '.join(terms)}) & 1" if terms else "0"
        return [f"const uint64_t {name} = {total};"]
    first, *rest = (
        f"{array}[{word}] & UINT64_C({bits >> 64 * word & WORD:#x})"
        for word in dict.fromkeys(word for word, _ in places)
    )
    return [
        f"uint64_t {name} = {first};",
        *(f"{name} ^= {term};" for term in rest),
        *(f"{name} ^= {name} >> {shift};" for shift in (32, 16, 8, 4, 2, 1)),
        f"{name} &= 1;",
    ]
