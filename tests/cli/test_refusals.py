"""Bad usage is refused before any work: here, before the missing compiler is noticed."""

from pathlib import Path

import pytest

OWN = "--field aes --c-mul 10 --c-sq 3"
CHAIN = "--chain 2:1,3:1,6:3,7:1"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("serch", "No such command"),
        ("search", "--field is required"),
        ("search --feild 8", "Did you mean"),
        ("search --field 8 --field 9", "give it once"),
        ("search --field x^4+x^2+1", "factor x^2+x+1"),
        ("search --field 4096", "out of range"),
        ("search --field 8 --mem lots", "cannot read the size"),
        ("search --field 8 --mem-cost nan", "--mem-cost is nan"),
        ("search --field 8 --mem-cost -1", "--mem-cost is -1"),
        ("search --field 8 --effort 0", "--effort is 0"),
        ("search --field 8 --block 17", "block size 17"),
        ("search --field 8 --backend z80", "portable, pclmul"),
        ("search --field 8 --algorithm guess", "itoh-tsujii"),
        ("search --field 8 --profile haswell", "it has x^127+x^63+1"),
        ("search --field 8 --profile nowhere.json", "No such file"),
        ("search --field 8 --c-mul 1", "--c-mul needs --c-sq"),
        ("search --field 8 --tau 8=1", "--tau needs --c-mul"),
        ("search --field 8 --table-steps 3", "--table-steps needs --chain"),
        ("search --field 8 --c-mul inf --c-sq 1", "c_mul is inf"),
        (f"search {OWN} --profile haswell", "--profile contradicts --c-mul"),
        (f"search {OWN} --cc gcc", "--cc has no use"),
        (f"search {OWN} --tau 8", "is not like 8="),
        (f"search {OWN} --tau 8=5,4", "falls from 5 to 4"),
        (f"search {OWN} --tau 8=1 --tau 8=2", "given twice"),
        (f"search {OWN} --tau 8=1 --block 4", "block size 4"),
        (f"search {OWN} --chain 2:1,4", "step 2, '4'"),
        (f"search {OWN} --chain 2:1,5:2,7:2", "step 2 of the chain, 5:2"),
        (f"search {OWN} {CHAIN} --table-steps x", "is not like 18,35"),
        (f"search --field 8 {CHAIN} --frontier", "no frontier"),
        (f"search --field 8 {CHAIN} --effort 5", "--chain contradicts --effort"),
        (f"search --field 8 {CHAIN} --table-steps 3 --model tf", "--model tf contradicts"),
        ("search --field 8 --frontier --mem-cost 1", "no frontier"),
        (f"search {OWN} --point 9", "no point 9"),
        ("search --field 8 --plot f.gif", ".png, .svg, .pdf"),
        ("search --field 8 --plot no/f.png", "no folder"),
        ("search --field 8 --plot f.png -o f.png", "both name"),
        ("search --field 8 -o .", "is a folder"),
        ("tune --field 8 -o no/plan.json", "no folder"),
        ("tune --field 8 -o mine", "is not itgen's"),
        ("profile -o mine", "is not itgen's"),
        ("profile --plot p.txt", ".png"),
        ("profile --field 8 --field P-256", "prime field"),
        ("profile --field 8", "'no-such-compiler' was not found"),
        ("search --field 8 --cc another", "'another' was not found"),
        (f"bench {OWN}", "was not found"),
        ("emit-c", "Run `itgen search --field F` first"),
        ("emit-c --mem 0", "--mem needs --field"),
        ("emit-c mine --field 8", "not both"),
        ("emit-c mine --tables static", "not both"),
        ("emit-c --recipe x", "with --field alone"),
        ("emit-c --recipe x --field 8 --mem 0", "with --field alone"),
        ("emit-c --recipe x --field 8", "recipe is damaged"),
        ("emit-c mine", "not valid JSON"),
        ("emit-c --field 8 --prefix ../x", "not a C identifier"),
        ("emit-c --field 8 --prefix ''", "not a C identifier"),
        ("emit-c --field 8 --banner nowhere", "cannot read the banner"),
        ("emit-c --field 8 -o mine/gen", "mine is not a folder"),
        ("bench --frontier", "--frontier` first"),
        ("bench --field 8 --frontier -o gen", "needs --point"),
        ("bench --field 8 --plot b.bmp", ".png"),
    ],
)
def test_refusal(refused, monkeypatch, line, cause):
    monkeypatch.setenv("CC", "no-such-compiler")
    Path("mine").write_text("my notes")
    assert cause in refused(line)


@pytest.mark.parametrize("command", ["profile", "tune", "bench"])
def test_a_back_end_that_this_cpu_cannot_run(refused, monkeypatch, command):
    monkeypatch.setattr("itgen.measure.host.cpu_features", set)
    assert "cannot run the avx512" in refused(f"{command} --field 8 --backend avx512")
