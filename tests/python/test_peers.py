"""The peer benchmark: its harness, its translations and its command."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest
from bench.peers.__main__ import main
from bench.peers.cases import Case, blas_cases, builtin_cases, kernel_of
from bench.peers.checking import allowed_roundings, difference
from bench.peers.entries import Entry, NoEntry
from bench.peers.halide_peer import unscheduled
from bench.peers.store import Store
from bench.peers.tensor_expressions import tensor_expressions
from bench.peers.textbook import textbook_c
from bench.peers.timing import Rules, timed

import nestsmith

# C would round the `/` and each `%` the other way.
KERNEL = """# cache sizes: N = 37
fn steps(a: i32) -> i32 = a <= 1 ? 0 : 1 + steps(a / 2)
kernel mixed(N = 5) {
  in x: i32[N]; inout y: i32[N]; out total: i32
  total = 0
  for i in 0..N { y[i] += x[(i - 1) % N] / 3 + x[i] % 5; total max= steps(abs(y[i])) }
}
"""


def test_a_run_is_saved_reported_and_resumed(tmp_path, capsys):
    (tmp_path / "a<b>.nest").write_text(KERNEL)
    (tmp_path / "a<b>.steps").write_text("split i by 4")
    words = [f"--{option}={tmp_path}" for option in ("folder", "steps", "out", "cache")]
    words += ["--peer=nestsmith,gcc,emitted-gcc", "--turns=1"]
    assert main(words) == 0
    saved = (tmp_path / "results.json").read_text()
    [row] = json.loads(saved)
    assert row["sizes"] == {"N": 37}
    assert [(entry["peer"], entry["status"]) for entry in row["entries"]] == [
        ("gcc", "ok"),
        ("nestsmith", "ok"),
        ("emitted-gcc", "ok"),
    ]
    gcc, ours, _ = (entry["seconds"] for entry in row["entries"])
    assert f"Polly: **{gcc / ours:.2f}**" in capsys.readouterr().out
    assert r"| a\<b\> | N=37 |" in (tmp_path / "peer-results.md").read_text()
    assert "a<b>" in ElementTree.parse(next(tmp_path.glob("*.svg"))).getroot().itertext()

    assert main(words) == 0
    assert (tmp_path / "results.json").read_text() == saved
    assert main([*words, "--kernel=other"]) == 2
    assert "no kernel is called 'other'" in capsys.readouterr().err


def test_entries_that_are_wrong_or_die_are_recorded_and_not_timed(tmp_path):
    case = Case("axpy", "cache", "axpy", (("N", 100),))
    right = textbook_c(kernel_of(case))
    sources = {
        "right": right,
        "one cell short": right.replace("100L", "99L"),
        "dies": "int run(void) { __builtin_trap(); }",
    }
    store = Store(tmp_path, cpu_limit=60)
    entries = [Entry("gcc", name, store.compiled(source, "gcc", [])) for name, source in sources.items()]
    entries = timed(case, [*entries, Entry("nestsmith", steps="unroll nothing")], Rules(turns=1))
    assert [entry.status for entry in entries] == ["ok", "wrong", "failed", "failed"]
    assert [entry.seconds is not None for entry in entries] == [True, False, False, False]
    assert entries[1].detail.startswith("y: 1 of 100 cells differ; cell 99 ")


def test_only_a_relaxed_kernel_may_round_differently():
    kernel = nestsmith.load("matmul", K=1000)
    a, b, _ = arguments = list(kernel.seeded_arguments().values())
    wanted = nestsmith.compile(kernel)(*arguments)
    reordered = (a.astype(float) @ b).astype(np.float32)
    strict, relaxed = (allowed_roundings(it, has_own_library=True) for it in (kernel, kernel.relaxed()))
    assert difference(reordered, wanted, strict)
    assert not difference(reordered, wanted, relaxed)
    assert difference(a[:, 1:] @ b[1:], wanted, relaxed)
    assert difference(np.full_like(wanted, np.nan), wanted, relaxed)


def test_each_kernel_has_two_sets_of_sizes():
    cases = list(builtin_cases())
    assert len(cases) == 2 * len(nestsmith.list_kernels())
    for case in cases + [case for case in blas_cases() if case.is_builtin]:
        assert kernel_of(case).sizes == dict(case.sizes)


def test_halide_gets_a_pipeline_without_a_schedule():
    text = unscheduled(nestsmith.load("softmax"))
    assert "hl.exp(" in text
    assert "compute_root" not in text
    assert "hl.f64" not in text
    module = {}
    exec(text, module)
    inputs, outputs = module["build"]()
    assert (list(inputs), list(outputs)) == ([0], [1])


def test_tvm_gets_reductions_and_no_scans():
    assert tensor_expressions(nestsmith.load("matmul_chain")).count("te.sum(") == 2
    with pytest.raises(NoEntry, match="total is read before it is complete"):
        tensor_expressions(nestsmith.load("prefix_sum"))
