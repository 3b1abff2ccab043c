"""The Markdown report."""

from collections.abc import Iterable, Sequence
from statistics import mean, median

import itgen
from benchmarks.paper import published
from benchmarks.paper.experiments import MODELS, Results, paper_tables, savings
from benchmarks.paper.pictures import errors, lookup_frontier
from benchmarks.paper.published import CPUS
from itgen.model.program import held_maps

_NAMES = [cpu.title() for cpu in CPUS]


def median_error(everything: Sequence[Results]) -> float:
    return median(error for results in everything for error in errors(results))


def report(profile: itgen.Profile, everything: Sequence[Results]) -> str:
    plan = everything[0].frontier[0].plan
    opening = (
        "# The inversion paper, on this CPU\n\n"
        f"{profile.machine.cpu}; {profile.machine.compiler}; the {profile.backend} back end; "
        f"{plan.tables} tables; frontiers under model {plan.model}. "
        f"Our times are in {profile.unit}, and the paper's (Westmere, Haswell) in core cycles."
    )
    if clock := everything[0].entry.clock:
        opening += f" Our unit is {clock.core_cycles_per_tick:.2f} core cycles."
    sections = (_table1, _figure1, _figure2, _figure3, _figure4, _table2, _figure5, _table3)
    return "\n\n".join([opening, *(section(everything) for section in sections)]) + "\n"


def markdown_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def _figure(number: int, title: str, text: str) -> str:
    return f"## Figure {number}: {title}\n\n![Figure {number}](figure{number}.png)\n\n{text}"


def _listed(numbers: Iterable[float]) -> str:
    return ", ".join(f"{number:.0f}" for number in numbers) or "none"


def _table1(everything: Sequence[Results]) -> str:
    def row(results: Results) -> list[object]:
        cells: list[object] = [
            results.degree,
            f"{results.multiply_alone:.1f} / {results.entry.c_mul:.1f}",
            f"{results.square_alone:.1f} / {results.entry.c_sq:.1f}",
        ]
        for cpu in CPUS:
            paper = published.costs_and_chains(cpu, results.degree)
            cells += [
                f"{paper['independent'][k]} / {paper['printed'][k]}" for k in ("c_mul", "c_sq")
            ]
        return cells

    headings = [f"{name} {kind}" for name in ("Our", *_NAMES) for kind in ("multiply", "square")]
    return (
        "## Table 1: multiplication and squaring\n\n"
        "Each cell is the operation timed alone, then its share of the joint fit. Ours alone is a "
        "dependent chain of calls to the emitted function, so it includes the call, and loading "
        "and storing the operands.\n\n" + markdown_table(["m", *headings], map(row, everything))
    )


def _figure1(everything: Sequence[Results]) -> str:
    def row(results: Results) -> list[object]:
        cells: list[object] = [results.degree, "yes" if results.entry.huge_pages else "no"]
        for tables in paper_tables(results.entry, "runtime"), paper_tables(results.entry, "static"):
            cells.append(
                _listed(t for table in tables if table.method.block == 8 for t in table.tau)
            )
        for cpu in CPUS:
            derived = published.costs_and_chains(cpu, results.degree)["derived"]
            costs = (f"{derived['tau8'][n - 1]:.0f} (n={n})" for n in derived["tau8_determined"])
            cells.append(", ".join(costs))
        return cells

    headings = ["m", "Huge pages granted", "Runtime, n = 1..6", "Static, n = 1..6", *_NAMES]
    return _figure(
        1,
        "page size and the cost of a lookup",
        "Runtime tables ask for 2 MiB pages, and static ones get 4 KiB pages. The paper prints no "
        "values here; those shown follow from its Table 2, for huge pages.\n\n"
        + markdown_table(headings, map(row, everything)),
    )


def _figure2(everything: Sequence[Results]) -> str:
    blocks = {
        block
        for results in everything
        for count in range(1, 7)
        for _, _, block in lookup_frontier(results, count)
    }
    return _figure(
        2,
        "time against memory for one lookup",
        f"Block sizes on our frontiers: {_listed(sorted(blocks))}. The paper's have all but 16.",
    )


def _figure3(everything: Sequence[Results]) -> str:
    plans = [each.plan for results in everything for each in results.frontier]
    methods = {method for plan in plans for _, method in held_maps(plan.program or ())}
    blocks = {method.block for method in methods if method.block}
    return _figure(
        3,
        "time against memory for an inversion",
        f"Block sizes on our frontiers: {_listed(sorted(blocks))}. "
        "The paper's have none of 10, 12 and 16.",
    )


def _figure4(everything: Sequence[Results]) -> str:
    rows = (
        (results.degree, len(each), f"{median(each):.1%}", f"{max(each):.1%}")
        for results in everything
        if (each := errors(results))
    )
    return _figure(
        4,
        "the model's error",
        f"The median error over our frontiers' points is **{median_error(everything):.1%}**. "
        f"The paper's, over its optimal chains for every B, is {published.MEDIAN_ERROR:.1%}."
        "\n\n" + markdown_table(["m", "Points", "Median", "Worst"], rows),
    )


def _table2(everything: Sequence[Results]) -> str:
    rows = []
    for results in everything:
        for model in MODELS:
            timed = results.by_model[model]
            steps = (f"{s.a}:{s.b}" + "\\*" * (s.method == "table") for s in timed.plan.steps or ())
            papers = (published.table2_row(cpu, results.degree, model) for cpu in CPUS)
            rows.append(
                [
                    results.degree,
                    model.upper(),
                    " ".join(steps),
                    f"{timed.timing.median:.0f} / {timed.plan.predicted:.0f}",
                    *(f"{paper['actual']} / {paper['predicted']}" for paper in papers),
                ]
            )
    optima = (
        [
            results.degree,
            *(
                f"{results.searches[cpu].plans[-1].predicted:.1f} / "
                f"{published.table2_row(cpu, results.degree, 'vt')['predicted']}"
                for cpu in CPUS
            ),
        ]
        for results in everything
    )
    return (
        "## Table 2: the four cost models\n\n"
        "B = 8, with no limit on memory. A step is a:b, starred if it uses a table. "
        "Each time is actual, then predicted.\n\n"
        + markdown_table(["m", "Model", "Our chain", "Ours", *_NAMES], rows)
        + "\n\nUnder the paper's own costs, our VT optimum and then its prediction:\n\n"
        + markdown_table(["m", *_NAMES], optima)
    )


def _figure5(everything: Sequence[Results]) -> str:
    memory = [share for results in everything for share in savings(results)[0]]
    time = [share for results in everything for share in savings(results)[1]]
    rows = (
        (name, f"{mean(shares):.1%}" if shares else "-", len(shares), f"{paper:.1%}")
        for name, shares, paper in (
            ("Memory, at no worse a time", memory, published.MEMORY_SAVED),
            ("Time, at no more memory", time, published.TIME_SAVED),
        )
    )
    return _figure(
        5,
        "optimal chains against the shortest chain",
        "The shortest chain gets tables for its n largest b, for each n and block size. Those "
        "predicted within 10% of their own frontier are timed, and the measured frontier is drawn. "
        "A point of it that is faster than all of ours has no figure for memory.\n\n"
        + markdown_table(["Mean saving", "Ours", "Points", "The paper"], rows),
    )


def _table3(everything: Sequence[Results]) -> str:
    rows = []
    for results in everything:
        for name, result in results.searches.items():
            stats = result.stats
            cells = [f"{stats.searches}", f"{stats.seconds:.2f}", f"{stats.states_expanded:,}"]
            cells.append(f"{stats.memo_hits:,}")
            if name in CPUS:
                paper = published.search_effort(name, results.degree)
                hits = paper["heuristic_calls"] - paper["unique_calls"]
                theirs = (paper["searches"], paper["seconds"], paper["states_expanded"], hits)
                cells = [f"{ours} / {its:,}" for ours, its in zip(cells, theirs, strict=True)]
            proven = all(plan.proven_optimal for plan in result.plans)
            rows.append([results.degree, name, *cells, "yes" if proven else "no"])
    return (
        "## Table 3: the search for a VT frontier\n\n"
        "Ours, then the paper's. It searched six block sizes, but only its costs for B = 8 can be "
        "recovered, so the rows for this CPU are the like amount of work.\n\n"
        + markdown_table(
            ["m", "Costs", "Searches", "Seconds", "States", "Memo hits", "Proven"], rows
        )
    )
