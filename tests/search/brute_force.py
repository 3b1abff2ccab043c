"""The plans of docs/method.md by plain recursion. It shares no code with the search."""

import math
from itertools import product


def cheapest_finish(target, c_mul, c_sq, taus, *, start=((1,), ()), **space):
    """The least cost from a chain's (values, table powers) to the target, with no final squaring.

    `space` may hold `wide`, `overlap`, `every_overlap` (not only after a short step) and
    `every_table` (a chain must use them all, each for a b that is slower by squarings).
    """
    overlap = space.get("overlap", 0)
    reuses = list(product((1, 2), range(4))) if space.get("wide") else [(1, 0)]
    best = space.get("below", math.inf)
    reached = {}

    def ways(b, powers):
        """Each as (latency, latency of its first node, the tables after it, is it short)."""
        for power, tau in zip(powers, taus, strict=False):
            for lookups, rest in reuses:
                if lookups * power + rest == b:
                    yield lookups * tau + rest * c_sq, tau, powers, False
        for tau in taus[len(powers) :][:1]:
            if b not in powers and (b * c_sq > tau or not space.get("every_table")):
                yield tau, tau, (*powers, b), False
        yield b * c_sq, b * c_sq, powers, b <= 3 and overlap > 0

    def extend(values, powers, cost, after_short):
        nonlocal best
        last = values[-1]
        steps_left = ((target - 1) // last).bit_length()
        state = values, powers, after_short
        if cost + steps_left * c_mul >= best or cost >= reached.get(state, math.inf):
            return
        reached[state] = cost
        if last == target:
            if len(powers) == len(taus) or not space.get("every_table"):
                best = cost
            return
        steps = []
        for source, b in product(values, repeat=2):
            if last < source + b <= target:
                overlaps = source != last and (after_short or space.get("every_overlap"))
                for latency, first, tables, short in ways(b, powers):
                    step = c_mul + latency - (min(overlap, first) if overlaps else 0)
                    steps.append((-source - b, step, tables, short))
        for minus_a, step, tables, short in sorted(steps):
            extend((*values, -minus_a), tables, cost + step, short)

    extend(*start, 0, False)
    return best


def table_choices(costs, model):
    """Each set of tables in the model's space, as (bytes, the price of each table)."""
    yield 0, ()
    if model == "tf":
        return
    size = {method: method.size_bytes(costs.field.degree) for method in costs.tau}
    for method, tau in costs.tau.items():
        if model == "best" or method.layout == "paper":
            for count in range(1, len(tau) + 1):
                yield count * size[method], (tau[0 if model == "st" else count - 1],) * count
        larger = [m for m in costs.tau if m.layout == method.layout and m.block > method.block]
        if model == "best":
            for other, early, late in product(larger, *[range(1, len(tau))] * 2):
                methods = [method] * early + [other] * late
                total = sum(size[m] for m in methods)
                taus = tuple(costs.lookup(m, total) for m in methods)
                if math.inf not in taus:
                    yield total, taus


def staircase(costs, model, **space):
    """The (bytes, cost) of every plan that is cheaper than all smaller ones."""
    if model == "best":
        space |= {"wide": True, "overlap": costs.overlap}
    points = {}
    least = math.inf
    for size, taus in sorted(table_choices(costs, model)):
        target = costs.field.degree - 1
        cost = cheapest_finish(target, costs.c_mul, costs.c_sq, taus, below=least, **space)
        if cost < least - 1e-9:
            least = cost
            points[size] = cost + costs.c_sq
    return list(points.items())
