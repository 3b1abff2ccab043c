import re
import subprocess

from support import require_tool

from itgen.algebra.parse import parse_field


def ecparam(*arguments):
    return subprocess.check_output([require_tool("openssl"), "ecparam", *arguments], text=True)


def test_every_binary_curve_of_openssl_names_its_polynomial():
    entries = re.findall(r"^  (\S+?) *:(.*(?:\n\t.*)*)", ecparam("-list_curves"), re.MULTILINE)
    names = [name for name, description in entries if "binary field" in description]
    assert {"sect163k1", "Oakley-EC2N-4", "wap-wsg-idm-ecid-wtls11"} <= set(names)
    for name in names:
        text = ecparam("-name", name, "-param_enc", "explicit", "-text", "-noout")
        digits = re.search(r"Polynomial:([\s0-9a-f:]+)", text)[1]
        assert parse_field(name).polynomial == int(re.sub(r"[\s:]", "", digits), 16), name
