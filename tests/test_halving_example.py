"""examples/halve.c, in both bases, on keys that OpenSSL makes."""

import re
import subprocess

import pytest
from emitted import STRICT, compile_c, write_c
from support import ROOT, require_tool

import itgen

ORDER = 0x040000000000000000000292FE77E70C12A4234C33
# An ECPrivateKey of SEC 1 on sect163r2, around its 21 bytes. OpenSSL derives the public key.
KEY_HEAD, KEY_TAIL = bytes.fromhex("30230201010415"), bytes.fromhex("a00706052b8104000f")
SCALARS = [1, 2, ORDER - 1, ORDER // 2, *(pow(7, 100 + i, ORDER) for i in range(6))]


def public_key(scalar):
    command = [require_tool("openssl"), "ec", "-inform", "DER", "-text", "-noout"]
    key = KEY_HEAD + scalar.to_bytes(21, "big") + KEY_TAIL
    text = subprocess.check_output(
        [*command, "-conv_form", "compressed"], input=key, stderr=subprocess.DEVNULL
    )
    return re.sub(r"[\s:]", "", re.search(r"pub:([\s0-9a-f:]+)", text.decode())[1])


@pytest.mark.parametrize("field", ["B-163", "163,57,49,29,0"])
def test_halving_agrees_with_doubling_and_openssl(tmp_path, field):
    options = itgen.Options(
        field, c_mul=10, c_sq=1, ops=("sqrt", "trace", "quadratic"), convert="B-163"
    )
    source, program = write_c(itgen.find_plan(options), tmp_path), tmp_path / "halve"
    compile_c(
        "cc", *STRICT, "-O2", f"-I{tmp_path}", ROOT / "examples/halve.c", source, "-o", program
    )

    def run(*arguments):
        result = subprocess.run([program, *arguments], capture_output=True, text=True)
        return result.returncode, result.stdout.count(": yes")

    for scalar in SCALARS:
        key = public_key(scalar)
        assert run(f"{scalar:x}", key) == (0, 3)
    other_sign = {"02": "03", "03": "02"}[key[:2]] + key[2:]
    assert run(f"{scalar:x}", other_sign) == run("0", key) == (1, 1)
    for bad in (
        [],
        ["xyz", key],
        [f"{ORDER:x}", key],
        ["1", "04" + key[2:]],
        ["1", "02" + "0" * 42],
    ):
        assert run(*bad) == (2, 0)
