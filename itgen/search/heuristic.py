"""Lower bounds on the cost of finishing a chain. docs/method.md shows why they are admissible."""

import numpy as np
from numpy.typing import NDArray

from itgen.search.problem import EXTRA_SQUARINGS, SHORT_STEP, Problem

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]

# From this many lookups on, the relaxation does not limit the squarings that follow them.
_MANY_LOOKUPS = 3


class Relaxation:
    """The cheapest way to reach the target or pass it, if every b up to the last value is at hand.

    It is solved for several prices of a multiplication at once: the first axis of each array.
    """

    def __init__(self, problem: Problem, c_muls: tuple[float, ...]) -> None:
        self._problem = problem
        self._c_mul = np.array(c_muls, float)[:, None]
        target, taus = problem.target, problem.taus
        self._values = np.arange(target + 1)
        self._reuse_tau = np.minimum.accumulate([max(taus, default=0.0), *taus])
        # [price, tables made, lookups just done, value]: the cost to go with no further reuse.
        self._onward = np.empty((len(c_muls), len(taus) + 1, _MANY_LOOKUPS + 1, target + 1))
        unmade = np.zeros(len(c_muls))
        for made in range(len(taus), -1, -1):
            by_table = np.full((len(c_muls), target + 1), np.inf)
            if made < len(taus):
                by_table = self._by_new_table(made)
                unmade += self._c_mul[:, 0] + taus[made]
            by_table[:, target] = unmade
            self._fill_onward(made, self._after_direct_steps(by_table))

    def cost(self, a: Ints, largest: Ints, made: Ints) -> Floats:
        """The cost to go from value `a`, with `made` tables of which `largest` is the largest."""
        if not len(a):
            return np.empty((len(self._c_mul), 0))
        target = self._problem.target
        choices = np.where(made > 0, -((a - target) // np.maximum(largest, 1)), 0) + 1
        starts = np.cumsum(choices) - choices
        state = np.repeat(np.arange(len(a)), choices)
        lookups = np.arange(len(state)) - starts[state]
        steps = (lookups + 1) // 2 if self._problem.wide else lookups
        landing = np.minimum(a[state] + lookups * largest[state], target)
        onward = self._onward[:, made[state], np.minimum(lookups, _MANY_LOOKUPS), landing]
        costs = steps * self._c_mul + lookups * self._reuse_tau[made[state]] + onward
        return np.minimum.reduceat(costs, starts, axis=1)

    def _by_new_table(self, made: int) -> Floats:
        """The cost to go if a new table is next, perhaps overlapping a short step."""
        problem, tau = self._problem, self._problem.taus[made]
        gains = np.arange(SHORT_STEP + 1 if problem.overlap else 1)[:, None]
        power = np.minimum(self._values + gains, problem.target)
        landing = np.minimum(self._values + power, problem.target)
        worthwhile = power * problem.c_sq > tau
        after = np.full((len(self._c_mul), *power.shape), np.inf)
        tables = np.full(np.count_nonzero(worthwhile), made + 1)
        after[:, worthwhile] = self.cost(landing[worthwhile], power[worthwhile], tables)
        after[:, 1:] += (self._c_mul - problem.overlap)[:, None] + gains[1:] * problem.c_sq
        return np.asarray(self._c_mul + tau + after.min(axis=1))

    def _after_direct_steps(self, costs: Floats) -> Floats:
        """Let any number of direct steps come first, each from a to at most 2a.

        Within an octave one step is enough, so the octaves are solved from the top down.
        """
        target = self._problem.target
        squarings = self._values * self._problem.c_sq
        total = costs + squarings
        for low in (1 << bit for bit in reversed(range(target.bit_length()))):
            octave, above = total[:, low : 2 * low], total[:, 2 * low : 4 * low]
            if above.size:
                reach = np.minimum(2 * np.arange(low), above.shape[1] - 1)
                leaving = np.minimum.accumulate(above, axis=1)[:, reach]
                np.minimum(octave, self._c_mul + leaving, out=octave)
            np.minimum(octave, self._c_mul + _suffix_minimum(octave), out=octave)
        total -= squarings
        return total

    def _fill_onward(self, made: int, costs: Floats) -> None:
        """Let short steps come first, and before them the squarings that follow lookups."""
        problem = self._problem
        if problem.overlap:
            # A direct step that overlaps a short one has to repeat its squarings.
            short, rate = self._c_mul - problem.overlap, 2 * problem.c_sq
            one = short + self._glide(costs, rate, SHORT_STEP)
            several = self._glide(costs, rate + short / SHORT_STEP)
            further = np.minimum(self._values + SHORT_STEP + 1, problem.target)
            several = several[:, further] + short + (further - self._values) * rate
            costs = np.minimum(costs, np.minimum(one, several))
        self._onward[:, made] = costs[:, None]
        if problem.wide:
            for lookups in range(1, _MANY_LOOKUPS + 1):
                most = EXTRA_SQUARINGS if lookups < _MANY_LOOKUPS else None
                costs = self._onward[:, made, lookups] = self._glide(costs, problem.c_sq, most)

    def _glide(self, costs: Floats, rate: float | Floats, most: int | None = None) -> Floats:
        """Let the value first rise by up to `most`, at `rate` a unit."""
        total: Floats = costs + self._values * rate
        if most is None:
            total = _suffix_minimum(total)
        for _ in range(most or 0):
            total[:, :-1] = np.minimum(total[:, :-1], total[:, 1:])
        total -= self._values * rate
        return total


def _suffix_minimum(costs: Floats) -> Floats:
    return np.minimum.accumulate(costs[:, ::-1], axis=1)[:, ::-1]


def fewest_steps(target: int) -> int:
    """A bound on the length of any chain: Knuth's and Thurber's, proven up to 16 one bits."""
    return target.bit_length() - 1 + (min(target.bit_count(), 16) - 1).bit_length()


class Heuristic:
    """The memoized relaxation, raised by the multiplications that an exact hit must take."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        # The part of each multiplication that is charged by counting steps instead.
        self._counted = (problem.c_mul - problem.overlap) * 0.75
        self._relaxation = Relaxation(problem, (problem.c_mul, problem.c_mul - self._counted))
        size = problem.target + 1
        self._entry = np.zeros((len(problem.taus) + 1) * size * size, np.int32)
        self._memo = np.zeros((2, 1))  # Entry 0 stands for a state not seen yet.
        # The binary exponent of an integer is its bit length.
        self._doublings = np.frexp((problem.target - 1) // np.arange(size).clip(1))[1]
        self.hits = 0

    def entries(self, a: Ints, largest: Ints, made: Ints) -> NDArray[np.int32]:
        """Where the memo holds each state's relaxed costs."""
        size = self._problem.target + 1
        keys = (made * size + largest) * size + a
        entries = self._entry[keys]
        unknown = np.flatnonzero(entries == 0)
        self.hits += len(keys)
        if len(unknown):
            new, first = np.unique(keys[unknown], return_index=True)
            first = unknown[first]
            self._entry[new] = self._memo.shape[1] + np.arange(len(new))
            costs = self._relaxation.cost(a[first], largest[first], made[first])
            self._memo = np.concatenate([self._memo, costs], axis=1)
            entries[unknown] = self._entry[keys[unknown]]
            self.hits -= len(new)
        return entries

    def quick(self, entries: NDArray[np.int32], gain: Ints) -> Floats:
        """The bound from the relaxation alone, for states whose last step rose by `gain`."""
        bound: Floats = self._memo[0][entries]
        return bound - self._credit(gain) if self._problem.overlap else bound

    def full(self, entries: NDArray[np.int32], a: Ints, earlier: NDArray[np.int16]) -> Floats:
        """The bound for unfinished chains that hold the rows of `earlier` and then `a`."""
        previous = earlier[:, -1].astype(np.intp)
        steps = np.maximum(
            self._steps_to_hit(a, previous, earlier),
            fewest_steps(self._problem.target) - earlier.shape[1],
        )
        bound = np.maximum(self._memo[0][entries], self._memo[1][entries] + steps * self._counted)
        return np.asarray(bound - self._credit(a - previous))

    def root(self) -> float:
        """The bound for the empty chain."""
        plain, partial = self._relaxation.cost(*np.array([[1], [0], [0]]))[:, 0]
        return float(max(plain, partial + fewest_steps(self._problem.target) * self._counted))

    def _credit(self, gain: Ints) -> Floats:
        return np.where(gain <= SHORT_STEP, self._problem.overlap, 0.0)

    def _steps_to_hit(self, a: Ints, previous: Ints, earlier: NDArray[np.int16]) -> Ints:
        """The doublings that pass the target, and one step more if so few cannot hit it."""
        target = self._problem.target
        steps = self._doublings[a]
        # Some step does not double, and only the target's trailing zeros can follow the last.
        next_may_be_last = steps <= (target & -target).bit_length()
        reach = (np.where(next_may_be_last, 2 * (a + previous), 3 * a) << steps) >> 2
        possible = reach >= target
        last = np.flatnonzero((steps == 1) & (2 * previous < target))
        possible[last] = (earlier[last] == (target - a[last])[:, None]).any(axis=1)
        return np.asarray(steps + ~(possible | (a << steps == target)))
