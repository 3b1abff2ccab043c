"""A field's kernels as the templates want them."""

from dataclasses import dataclass

from itgen.algebra.bases import Basis, PolynomialBasis
from itgen.algebra.field import Field
from itgen.codegen.families import FAMILIES
from itgen.codegen.kernels import field as circuits
from itgen.codegen.kernels.circuit import Limb
from itgen.codegen.statements import Body
from itgen.model.backends import Backend
from itgen.model.kernels import Kernels


@dataclass(frozen=True)
class Arithmetic:
    """What every representation has. Its `template` defines PREFIX_fe_mul and PREFIX_fe_sqr."""

    field: Field
    backend: Backend
    kernels: Kernels
    # None if products and squares come out fully reduced.
    normalise: Body | None

    template = "kernels/circuits.c.j2"
    constant_time = True

    @property
    def basis(self) -> Basis:
        return PolynomialBasis(self.field)

    @property
    def element_layout(self) -> str:
        return "bit i is the coefficient of x^i"

    @property
    def linkage(self) -> str:
        """The macro that marks the steps of a chain."""
        return "INLINE" if self.kernels.inline else "CALLED"

    @property
    def top_mask(self) -> str:
        """The bits of the last word that belong to an element."""
        return f"UINT64_C({(1 << (self.field.degree - 1) % 64 + 1) - 1:#x})"

    def calls(self, helper: str) -> bool:
        """Compilers warn of an unused helper, so templates print only those that are called."""
        return False


@dataclass(frozen=True)
class Circuits(Arithmetic):
    """The kernels of a polynomial basis."""

    multiply: Body
    square: Body

    def calls(self, helper: str) -> bool:
        bodies = filter(None, (self.multiply, self.square, self.normalise))
        return any(f"_{helper}(" in text for body in bodies for text in body.expressions)


def arithmetic(field: Field, backend: Backend, kernels: Kernels, prefix: str) -> Circuits:
    def lower(outputs: list[Limb]) -> Body:
        return FAMILIES[backend.family].lower(outputs, field, prefix)

    lazy = circuits.working_bits(field, kernels.lazy) > field.degree
    return Circuits(
        field,
        backend,
        kernels,
        lower(circuits.normalisation(field, kernels.reduction)) if lazy else None,
        lower(circuits.multiplication(field, kernels.product, kernels.reduction, lazy)),
        lower(circuits.squaring(field, kernels.square, kernels.square_reduction, lazy)),
    )
