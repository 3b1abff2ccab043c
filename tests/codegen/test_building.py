"""What the emitted files promise to the build that takes them in."""

import re
import signal
import subprocess
from pathlib import Path

import pytest
from emitted import STRICT, compile_c, make_plan, require_cpu, write_c
from support import require_tool

from itgen.algebra.parse import parse_field
from itgen.measure.host import missing_features
from itgen.model.backends import BACKENDS
from itgen.model.table import Table

EXERCISE = Path(__file__).with_name("exercise.c")
MIXED = [Table(3, "packed"), Table(6), Table(4, "aligned")]


def run(program, *runner):
    return subprocess.run([*runner, program], capture_output=True, text=True)


def build_main(folder, body, *sources, cc="cc", flags=(), includes=("f.h",)):
    lines = [f'#include "{name}"' for name in includes]
    (folder / "main.c").write_text("\n".join([*lines, body, ""]))
    compile_c(cc, *STRICT, "-O2", *flags, folder / "main.c", *sources, "-o", folder / "main")
    return folder / "main"


@pytest.mark.parametrize("cc", ["gcc", "clang"])
@pytest.mark.parametrize(
    ("degree", "backend", "tables"),
    [
        (61, "pclmul", "static"),
        (163, "avx2", "static"),
        (283, "pclmul", "runtime"),
        (129, "portable", "runtime"),
    ],
)
def test_clean_under_sanitizers(degree, backend, tables, cc, tmp_path):
    require_cpu(backend)
    source = write_c(make_plan(parse_field(degree), backend, MIXED, tables), tmp_path, prefix="f")
    sanitize = ("-O3", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
    program = build_main(tmp_path, EXERCISE.read_text(), source, cc=cc, flags=sanitize)
    # Older sanitizer runtimes crash at random under a kernel's wider address randomisation.
    result = run(program, require_tool("setarch"), "-R")
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("level", ["-O0", "-Os"])
@pytest.mark.parametrize("backend", ["portable", "avx2"])
def test_other_optimisation_levels(backend, level, tmp_path):
    require_cpu(backend)
    source = write_c(make_plan(parse_field(163), backend, MIXED), tmp_path, prefix="f")
    assert run(build_main(tmp_path, EXERCISE.read_text(), source, flags=[level])).returncode == 0


@pytest.mark.parametrize("cc", ["gcc", "clang"])
def test_several_fields_compile_in_one_unit(cc, tmp_path):
    require_cpu("pclmul")
    fields = [
        (8, "portable", "static"),
        (127, "pclmul", "runtime"),
        (131, "pclmul", "runtime"),
        (64, "portable", "static"),
    ]
    for degree, backend, tables in fields:
        write_c(
            make_plan(parse_field(degree), backend, MIXED, tables), tmp_path, inline=degree > 127
        )
    body = """int main(void) {
        uint64_t a[3] = {0x53};
        if (gf8_init() || gf127_init() || gf131_init() || gf64_init()) return 1;
        gf8_inv(a, a);
        return a[0] != 0xca; /* FIPS 197's example. */
    }"""
    includes = ["stdio.h", *(f"gf{degree}.c" for degree, _, _ in fields)]
    assert run(build_main(tmp_path, body, cc=cc, includes=includes)).returncode == 0


@pytest.mark.parametrize("cxx", ["g++", "clang++"])
@pytest.mark.parametrize(
    ("backend", "inline"), [("pclmul", False), ("pclmul", True), ("portable", True)]
)
def test_the_header_works_from_cpp(backend, inline, cxx, tmp_path):
    require_cpu(backend)
    source = write_c(make_plan(parse_field(409), backend), tmp_path, prefix="f", inline=inline)
    compile_c("cc", *STRICT, "-O2", "-c", source, "-o", tmp_path / "f.o")
    (tmp_path / "main.cpp").write_text('#include "f.h"\n' + EXERCISE.read_text())
    objects = (tmp_path / "main.cpp", tmp_path / "f.o")
    compile_c(cxx, "-std=c++11", *STRICT[1:], "-O2", *objects, "-o", tmp_path / "main")
    assert run(tmp_path / "main").returncode == 0


def test_portable_is_iso_c99(tmp_path):
    source = write_c(make_plan(parse_field(233), "portable", MIXED), tmp_path)
    assert "__int128" not in source.read_text()
    compile_c("cc", "-std=c99", *STRICT[1:], "-O2", "-c", source, "-o", tmp_path / "f.o")


@pytest.mark.parametrize("methods", [[], MIXED], ids=["no tables", "tables"])
def test_the_object_holds_memory_bytes_and_only_prefixed_names(methods, tmp_path):
    plan = make_plan(parse_field(283), "avx2", methods)
    compile_c("cc", "-O2", "-c", write_c(plan, tmp_path, prefix="b283"), "-o", tmp_path / "f.o")
    listing = subprocess.check_output([require_tool("nm"), "-S", tmp_path / "f.o"], text=True)
    symbols = re.findall(r"^\w+ (\w+) (\w) (\S+)$", listing, re.MULTILINE)
    assert all(name.startswith("b283_") for _, _, name in symbols)
    data = sum(int(size, 16) for size, kind, _ in symbols if kind.lower() != "t")
    assert data == plan.memory_bytes
    assert f"#define B283_TABLE_BYTES {data}\n" in (tmp_path / "b283.h").read_text()


def test_pclmul_uses_the_instruction_and_nothing_later(tmp_path):
    source = write_c(make_plan(parse_field(283), "pclmul"), tmp_path)
    compile_c("cc", "-O2", "-S", source, "-o", tmp_path / "f.s")
    assembly = (tmp_path / "f.s").read_text()
    assert "pclmul" in assembly
    assert not re.search(r"^\s+(v[a-z]+|rorx\w?)\s", assembly, re.MULTILINE)


class TestRuntimeTables:
    @pytest.fixture
    def source(self, tmp_path):
        return write_c(
            make_plan(parse_field(163), "portable", MIXED, "runtime"), tmp_path, prefix="f"
        )

    def test_use_before_init_aborts(self, source, tmp_path):
        body = "int main(void) { uint64_t a[F_WORDS] = {2}; f_inv(a, a); return 0; }"
        assert run(build_main(tmp_path, body, source)).returncode == -signal.SIGABRT

    def test_init_reports_no_memory_and_falls_back_to_small_pages(self, source, tmp_path):
        body = """static size_t most_alignment;
        void *__real_aligned_alloc(size_t, size_t);
        void *__wrap_aligned_alloc(size_t alignment, size_t size) {
            return alignment > most_alignment ? NULL : __real_aligned_alloc(alignment, size);
        }
        int main(void) {
            uint64_t a[F_WORDS] = {7}, r[F_WORDS], one[F_WORDS] = {1};
            if (f_init() == 0) return 1;
            most_alignment = 4096;
            if (f_init() != 0) return 2;
            f_div(r, a, a);
            return !f_equal(r, one);
        }"""
        wrap = ["-Wl,--wrap=aligned_alloc"]
        program = build_main(tmp_path, body, source, flags=wrap, includes=("stddef.h", "f.h"))
        assert run(program).returncode == 0

    def test_racing_inits_are_safe(self, source, tmp_path):
        body = """static void *work(void *failed) {
            uint64_t a[F_WORDS] = {7}, r[F_WORDS], one[F_WORDS] = {1};
            if (f_init()) return failed;
            f_div(r, a, a);
            return f_equal(r, one) ? NULL : failed;
        }
        int main(void) {
            pthread_t threads[8];
            void *failed = NULL;
            for (int i = 0; i < 8; i++) pthread_create(threads + i, NULL, work, threads);
            for (int i = 0; i < 8 && !failed; i++) pthread_join(threads[i], &failed);
            return failed != NULL;
        }"""
        flags = ["-fsanitize=thread", "-pthread"]
        program = build_main(tmp_path, body, source, flags=flags, includes=("pthread.h", "f.h"))
        result = run(program, require_tool("setarch"), "-R")
        assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("backend", ["pclmul", "avx2", "avx512"])
def test_init_agrees_with_the_os_about_the_cpu(backend, tmp_path):
    source = write_c(make_plan(parse_field(64), backend), tmp_path, prefix="f")
    program = build_main(tmp_path, "int main(void) { return f_init(); }", source)
    assert run(program).returncode == bool(missing_features(BACKENDS[backend]))
