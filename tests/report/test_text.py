import itgen
from itgen.measure.bench import Benchmark
from itgen.model.profile import Timing
from itgen.model.program import Map, Multiply, Square
from itgen.model.table import Table
from itgen.report import benchmarks, layout, plans

PLAIN = itgen.find_plan(itgen.Options(4, c_mul=10, c_sq=1))


def test_columns_align_and_never_cut():
    assert layout.columns([">N", "Name"], [("100", "x" * 200), ("1", "")]) == (
        f"  N  Name\n100  {'x' * 200}\n  1"
    )


def test_a_program_that_is_no_plain_chain_reads_in_order():
    program = (Square(0, 1), Map(1, 2, Table(2)), Multiply(1, 2), Square(1, 1), Multiply(3, 4))
    facts = ("field", "backend", "model", "tables", "kernels", "predicted", "unit")
    plan = itgen.Plan.for_program(
        program, **{key: getattr(PLAIN, key) for key in facts}, proven_optimal=False, lower_bound=20
    )
    lines = [" ".join(line.split()) for line in plans.describe_plan(plan).splitlines()]
    assert lines[3:6] == [
        "1 v3 = t1^2 * t1^(2^3) 1 squaring, table for 2^2 (B=2)",
        "2 t3^2 = v3 * t1^(2^2) 1 squaring",
        "1/x = t3^2",
    ]
    assert "Work: 2 multiplications, 2 squarings, 1 lookup" in lines
    assert "Optimal: not proven; within 15.00% of the lower bound, 20.0 units" in lines


def test_the_median_error_ignores_signs():
    times = (PLAIN.predicted / ratio for ratio in (0.7, 1.1, 0.8))
    timed = [Benchmark(PLAIN, Timing(median=time, spread=0), "units") for time in times]
    text = benchmarks.describe_frontier(timed)
    assert text.endswith("Median error: 20.0%")
    assert "-30.0%" in text
    assert "+10.0%" in text
