"""Figures 1 to 5."""

from collections.abc import Callable, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.paper import published
from benchmarks.paper.experiments import Results, block_of, paper_tables, pareto
from itgen.model.plan import Placement
from itgen.model.table import Table
from itgen.report.drawing import cost_axis, memory_axis, method_style, panels
from itgen.report.plan_plots import draw_frontier, draw_predictions

_PAGES: dict[Placement, str] = {"runtime": "runtime tables", "static": "static tables"}


def figures(everything: Sequence[Results]) -> list[Figure]:
    return [
        _for_each_field(everything, _page_sizes),
        _for_each_field(everything, _lookup_frontiers),
        _for_each_field(everything, _inversion_frontier),
        _errors(everything),
        _for_each_field(everything, _against_shortest_chain),
    ]


def lookup_frontier(results: Results, count: int) -> list[tuple[int, float, int]]:
    """The (memory, tau, block) that no other block size beats, with `count` runtime tables."""
    points = [
        (count * table.method.size_bytes(results.degree), table.tau[count - 1], block_of(table))
        for table in paper_tables(results.entry, "runtime")
        if len(table.tau) >= count
    ]
    return pareto(points, lambda point: point[:2])


def errors(results: Results) -> list[float]:
    return [abs(each.error) for each in results.frontier if each.error is not None]


def _for_each_field(everything: Sequence[Results], draw: Callable[[Axes, Results], None]) -> Figure:
    figure, grid = panels(len(everything), 2, (6, 4))
    for axes, results in zip(grid, everything, strict=True):
        draw(axes, results)
        axes.set_title(f"m = {results.degree}")
        axes.legend(fontsize="small", ncols=2)
    return figure


def _unit(results: Results) -> str:
    return results.frontier[0].unit


def _page_sizes(axes: Axes, results: Results) -> None:
    for offset, (placement, label) in zip((-0.2, 0.2), _PAGES.items(), strict=True):
        for table in paper_tables(results.entry, placement):
            if table.method.block == 8:
                counts = [count + offset for count in range(1, len(table.tau) + 1)]
                axes.bar(counts, table.tau, width=0.4, label=label)
    axes.margins(y=0.15)
    axes.set(xlabel="n, the tables in use", ylabel=f"One lookup with B=8 ({_unit(results)})")


def _lookup_frontiers(axes: Axes, results: Results) -> None:
    every_point = []
    for count in range(1, 7):
        if points := lookup_frontier(results, count):
            sizes, costs, _ = zip(*points, strict=True)
            axes.plot(sizes, costs, color="silver", linewidth=1)
            axes.annotate(f"n={count}", points[0][:2], xytext=(5, 4), textcoords="offset points")
            every_point += points
    for block in sorted({point[2] for point in every_point}):
        sizes, costs, _ = zip(*(point for point in every_point if point[2] == block), strict=True)
        axes.plot(sizes, costs, linestyle="", **method_style(Table(block)))
    memory_axis(axes, [point[0] for point in every_point])
    axes.margins(y=0.1)
    axes.set_ylabel(f"One lookup ({_unit(results)})")


def _measured_frontier(axes: Axes, results: Results, more_sizes: Sequence[int] = ()) -> None:
    plans = [each.plan for each in results.frontier]
    draw_frontier(axes, plans, [each.timing.median for each in results.frontier])
    memory_axis(axes, [*(plan.memory_bytes for plan in plans), *more_sizes])
    cost_axis(axes, f"Measured inversion ({_unit(results)})")


def _inversion_frontier(axes: Axes, results: Results) -> None:
    draw_predictions(axes, [each.plan for each in results.frontier])
    _measured_frontier(axes, results)


def _against_shortest_chain(axes: Axes, results: Results) -> None:
    sizes = [each.plan.memory_bytes for each in results.shortest_chain]
    times = [each.timing.median for each in results.shortest_chain]
    axes.step(sizes, times, ".--", where="post", color="crimson", lw=1, label="shortest chain")
    _measured_frontier(axes, results, sizes)


def _errors(everything: Sequence[Results]) -> Figure:
    figure, [axes] = panels(1, 1, (8, 4.5))
    percentages = [[100 * error for error in errors(results)] for results in everything]
    percentages.append([error for field in percentages for error in field])
    axes.boxplot(percentages)
    axes.set_xticklabels([*(str(results.degree) for results in everything), "all"])
    axes.axhline(100 * published.MEDIAN_ERROR, linestyle="--", label="the paper's median")
    axes.set(xlabel="m", ylabel="|predicted - measured| / measured (%)", ylim=(0, None))
    axes.legend()
    return figure
