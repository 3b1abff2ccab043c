import pytest

from itgen.errors import InputError
from itgen.model.sizes import format_size, parse_size


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("0", 0),
        (4096, 4096),
        ("4096 bytes", 4096),
        ("64KiB", 65536),
        (" 64 kib ", 65536),
        ("1.5MiB", 1572864),
        (".5MiB", 524288),
        ("1MB", 10**6),
        ("1.001kB", 1001),
        ("0.3KiB", 307),
        ("2GiB", 2**31),
        ("Unlimited", None),
    ],
)
def test_sizes(text, size):
    assert parse_size(text) == size


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *((text, "cannot read") for text in ("", "-1", -1, "nan", "inf", "1,024", "1XB", "MiB")),
        ("9" * 99, "cannot read"),
        ("64k", "64KiB for powers of 1024, or 64KB"),
        ("1.5", "needs a unit"),
        ("1.000", "needs a unit"),
        ("9999GiB", "write unlimited"),
    ],
)
def test_bad_sizes(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_size(text)


def test_format():
    sizes = (0, 1023, 1024, 1536, 1023 * 1024, 3 << 19)
    expected = ["0 B", "1023 B", "1 KiB", "1.5 KiB", "1023 KiB", "1.5 MiB"]
    assert list(map(format_size, sizes)) == expected
