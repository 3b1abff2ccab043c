"""From options to plans."""

from itgen import search
from itgen.api.costing import make_request
from itgen.api.options import Options
from itgen.model.frontier import Frontier
from itgen.model.plan import Plan
from itgen.observer import SILENT, Observer


def run_search(
    options: Options, *, frontier: bool = False, cc: str | None = None, observer: Observer = SILENT
) -> search.Result:
    """The best plan or the whole frontier, as `plans`, with the search's `stats`.

    `cc` is the compiler, should this CPU need measuring first.
    """
    if frontier:
        options.check_frontier()
    request, _ = make_request(options, frontier=frontier, cc=cc, observer=observer)
    if options.chain is not None:
        return price_given_chain(request, options)
    return (search.frontier if frontier else search.best_plan)(request, observer)


def find_plan(options: Options, *, cc: str | None = None, observer: Observer = SILENT) -> Plan:
    """The plan of least predicted cost, or that of the options' own chain."""
    return run_search(options, cc=cc, observer=observer).plans[0]


def find_frontier(
    options: Options, *, cc: str | None = None, observer: Observer = SILENT
) -> Frontier:
    """Every plan that no other beats in both memory and predicted cost."""
    return Frontier(
        points=tuple(run_search(options, frontier=True, cc=cc, observer=observer).plans)
    )


def price_given_chain(request: search.Request, options: Options) -> search.Result:
    return search.price_chain(request, tuple(options.chain or ()), tuple(options.table_steps or ()))
