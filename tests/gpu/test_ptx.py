"""What a GPU would be given assembles, and has no arithmetic but the CPU's. None of this needs a GPU."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PTXAS = shutil.which("ptxas", path=f"{ROOT / 'build/ptxas/bin'}:{os.environ['PATH']}")
MODELS = {"flock": ROOT / "examples/flock/flock.lua",
          **{name: ROOT / f"tests/golden/models/{name}.lua"
             for name in ("crossing", "fields", "lives", "maths", "neighbours", "totals")}}

# The assembler may fuse an addition or a multiplication that does not name its rounding.
EXACT = re.compile(r"""(add|sub|mul|div|sqrt|rcp)\.rn\.f64 | (abs|neg|mov|selp|min|max|copysign)\.f(32|64)
                       | setp\.[a-z]+\.f(32|64) | (ld|st)(\.[a-z0-9]+)*\.f(32|64)
                       | cvt\.(rn\.f64\.[su]\d+ | rzi\.[su]\d+\.f64 | r[mpz]i\.f64\.f64 | rn\.f32\.f64
                               | f64\.f32)""", re.X)


def inexact_operations(ptx):
    operations = set(re.findall(r"^\s*(?:@!?%\w+\s+)?([a-z][\w.]*\.f(?:16|32|64)[\w.]*)\s", ptx, re.M))
    return {operation for operation in operations if not EXACT.fullmatch(operation)}


@pytest.fixture(scope="module")
def modules(build, tmp_path_factory):
    """Of several models under edition 2, and of the engine's own steps."""
    folder = tmp_path_factory.mktemp("ptx")
    for name, path in MODELS.items():
        model = folder / path.name
        model.write_text(path.read_text().replace('require "skein"', 'require "skein" sk.edition(2)', 1))
        subprocess.run([build / "skein", "run", model, "--gpu", "--ticks=1", *["--set=birds=500"] * (name == "flock")],
                       check=True, timeout=600, env={**os.environ, "SKEIN_GPU": "host", "SKEIN_PTX": str(folder)})
    return sorted(folder.glob("*.ptx"))


def test_nothing_is_fused_or_approximate(modules):
    ptx = "".join(module.read_text() for module in modules)
    assert inexact_operations(ptx) == set()
    assert all(sign in ptx for sign in ("ApplyEffects_", "RunRule_", "mul.rn.f64", "sqrt.rn.f64", "own_words"))


@pytest.mark.parametrize("operation", ["fma.rn.f64", "mad.rn.f64", "add.f64", "mul.f64", "rcp.approx.ftz.f64",
                                       "rsqrt.approx.f64", "div.rz.f64", "cvt.rn.ftz.f32.f64", "mul.rn.f32"])
def test_an_inexact_operation_is_seen(operation):
    assert inexact_operations(f"\tadd.rn.f64 \t%fd1, %fd2, %fd3;\n\t@%p1 {operation} \t%fd1, %fd2;\n") == {operation}


@pytest.mark.skipif(not PTXAS, reason="scripts/install-ptxas installs the assembler")
def test_all_of_it_assembles_with_a_stack_of_known_size(modules):
    for module in modules:
        done = subprocess.run([PTXAS, "-arch=sm_90", "--warning-as-error", module, "-o", os.devnull],
                              capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stderr
