"""`make paper`, on a saved profile, with every plan taking 2% longer than predicted."""

from click.testing import CliRunner
from support import ROOT

import itgen
from benchmarks.paper import experiments
from benchmarks.paper.__main__ import main
from itgen.measure.bench import Benchmark
from itgen.model.profile import Timing


def test_the_report_has_every_table_and_figure(tmp_path, monkeypatch):
    def bench_plans(plans, **_):
        timings = (Timing(median=plan.predicted * 1.02, spread=0) for plan in plans)
        return [Benchmark(*pair, "ticks") for pair in zip(plans, timings, strict=True)]

    profile = itgen.load_profile(ROOT / "tests/data/format-1/profile.json")
    monkeypatch.setattr(itgen, "measure_profile", lambda *_, **__: profile)
    monkeypatch.setattr(itgen, "bench_plans", bench_plans)
    monkeypatch.setattr(experiments, "_time_alone", lambda *_: (21, 12))

    outcome = CliRunner().invoke(main, ["--field", "127", "-o", tmp_path], catch_exceptions=False)
    assert "Median model error: 2.0%" in outcome.output
    report = (tmp_path / "report.md").read_text()
    assert all(f"## Table {number}" in report for number in (1, 2, 3))
    for number in range(1, 6):
        assert f"(figure{number}.png)" in report
        assert (tmp_path / f"figure{number}.png").read_bytes().startswith(b"\x89PNG")
    assert "| 701 / 764 | 465 / 489 |" in report


def test_pareto_keeps_what_nothing_smaller_beats():
    points = [(4, 60), (0, 100), (2, 50), (2, 70), (3, 54), (5, 40)]
    assert experiments.pareto(points, tuple) == [(0, 100), (2, 50), (5, 40)]
    assert experiments.pareto(points, tuple, slack=1.1) == [(0, 100), (2, 50), (3, 54), (5, 40)]
