import re

import pytest


def test_find_gives_the_least_weight_then_the_least_value(cli):
    assert "x^127+x+1 " in cli("poly find 127").out
    assert cli("poly find 163 --sqrt-friendly --json").json == {
        "polynomials": [{"exponents": [163, 57, 49, 29, 0], "zeta": [82, 29, 25, 15], "type": "I"}]
    }
    assert cli("poly find 163 --json").json["polynomials"][0]["type"] is None


def test_all_and_limit_widen_the_search(cli):
    def middles(options):
        found = cli(f"poly find 127 --json {options}").json["polynomials"]
        return [each["exponents"][1] for each in found]

    assert middles("--all") == [1, 7, 15, 30, 63, 64, 97, 112, 120, 126]
    assert middles("--all --sqrt-friendly") == [1, 7, 15, 63, 97, 126]
    assert middles("--limit 2") == [1, 7]
    assert middles("--type ii") == [126]


def test_a_polynomial_of_two_types_has_the_one_asked_for(cli):
    for options, kind in (("", "IV"), ("--type III", "III")):
        assert cli(f"poly find 46 --json {options}").json["polynomials"][0]["type"] == kind


@pytest.mark.parametrize(
    ("request_", "nearest"),
    [
        ("163 --weight 3", "163 --weight 5"),
        ("163 --type II --weight 5", "163 --type II --weight 7"),
        ("233 --weight 4", "233 --weight 3"),
        ("7 --weight 99", "7 --weight 7"),
        ("128 --type I", "128 --sqrt-friendly"),
        ("16 --type III --weight 3", "16 --sqrt-friendly --weight 5"),
        ("8 --sqrt-friendly", "8"),
    ],
)
def test_no_answer_names_the_nearest_request_that_has_one(cli, request_, nearest):
    outcome = cli(f"poly find {request_} --json", status=1)
    assert outcome.json == {"polynomials": []}
    command, answer = re.search(r"`itgen (.*)`: (\S+)\.", outcome.err).groups()
    assert command == f"poly find {nearest}"
    assert answer in cli(command).out.split()


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("find 1", "2 to 2048"),
        ("find 2049", "2 to 2048"),
        ("find B-163", "integer"),
        ("find 163 --type V", "--type"),
        ("find 163 --weight 0", "trinomials"),
        ("find 163 --limit 0", "--limit"),
        ("find 571 --weight 7 --all", "--limit"),
        ("show B-164", "did you mean"),
    ],
)
def test_bad_requests_are_refused(refused, line, words):
    assert words in refused(f"poly {line}")


def test_show_describes_a_field(cli):
    standard, friendly = (cli(f"poly show {f} --json").json for f in ("B-163", "163,57,49,29,0"))
    assert {"K-163", "sect163r2"} <= set(standard["names"])
    assert (standard["zeta_weight"], standard["trace_vector"]) == (79, [157, 0])
    assert (standard["sqrt"]["word_products"], friendly["sqrt"]["word_products"]) == (6, 0)
    assert friendly["reduction"]["shifts"] > 0
    text = cli("poly show x^163 + x^57 + x^49 + x^29 + 1").out
    assert "x^82+x^29+x^25+x^15 (weight 4)" in text
    assert "Tr(a) = a_0\n" in text


@pytest.mark.parametrize(
    ("polynomial", "degree", "factor"), [("x^8+x+1", 8, [2, 1, 0]), ("0xfff", 11, [1, 0])]
)
def test_show_gives_a_factor_of_a_reducible_polynomial(cli, polynomial, degree, factor):
    facts = cli(f"poly show {polynomial} --json").json
    assert (facts["exponents"][0], facts["irreducible"], facts["factor"]) == (degree, False, factor)
    assert "no, it has the factor x" in cli(f"poly show {polynomial}").out
