"""From costs to plans: the search over addition chains and tables. See docs/method.md."""

from itgen.search.algorithms import best_plan, candidates, frontier
from itgen.search.plans import DEFAULT_EFFORT
from itgen.search.request import Request, Result, Stats
from itgen.search.user_chain import price_chain

__all__ = [
    "DEFAULT_EFFORT",
    "Request",
    "Result",
    "Stats",
    "best_plan",
    "candidates",
    "frontier",
    "price_chain",
]
