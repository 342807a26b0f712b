"""Reading, transforming, checking and fuzzing."""

import ast
import copy
import os
import pickle
import signal
from pathlib import Path

import numpy as np
import pytest

import nestsmith
from nestsmith import _core

WAVE = """kernel wave(N = 6) {
  inout M: f32[N, N]
  for i in 1..N { for j in 0..N - 1 { M[i, j] = M[i - 1, j + 1] } }
}"""


def test_a_kernel_describes_itself():
    kernel = nestsmith.load("matmul", M=2, N=3, K=np.int64(4))
    assert repr(kernel) == "<Kernel matmul(M=2, N=3, K=4)>"
    assert kernel.sizes == {"M": 2, "N": 3, "K": 4}
    assert kernel.arguments[2] == ("C", "out", "float32", (2, 3))
    assert not kernel.is_relaxed
    assert kernel.relaxed().is_relaxed
    assert "int matmul_kernel(" in kernel.emit("c")
    assert "ret" in kernel.emit("asm")


@pytest.mark.parametrize("seed", range(10))
def test_kernels_survive_text_and_pickling(seed):
    start = nestsmith.generate(seed)
    kernel = start.transform(nestsmith.random_steps(start, seed))
    copies = [nestsmith.parse(str(kernel)), pickle.loads(pickle.dumps(kernel)), copy.deepcopy(kernel)]
    assert {kernel, *copies} == {kernel}
    assert kernel != nestsmith.generate(seed + 1)
    assert kernel != "text"


def test_files_read_as_people_save_them(tmp_path):
    path = tmp_path / "my wave.nest"
    path.write_text(WAVE, encoding="utf-8-sig", newline="\r\n")
    script = tmp_path / "my.steps"
    script.write_text("split j by 2\nunroll j_i\n", encoding="utf-8-sig", newline="\r\n")
    assert nestsmith.load(path) == nestsmith.parse(WAVE)
    assert nestsmith.transform(path, script) == nestsmith.transform(WAVE, ["split j by 2", "unroll j_i"])


def test_errors_name_their_cause(tmp_path):
    with pytest.raises(nestsmith.Error, match="<string>:2:12"):
        nestsmith.parse(WAVE.replace("f32", "f33"))
    with pytest.raises(ValueError, match="did you mean 'matmul'"):
        nestsmith.load("matmull")
    with pytest.raises(ValueError, match="no size 'Q'"):
        nestsmith.load("matmul", Q=1)
    with pytest.raises(TypeError, match=r"N must be i64, not 2\.5"):
        nestsmith.load("matmul", N=2.5)
    (tmp_path / "bad.nest").write_bytes(b"kernel \xff")
    with pytest.raises(nestsmith.Error, match=r"bad\.nest:1:8"):
        nestsmith.load(tmp_path / "bad.nest")


def test_a_refusal_is_an_exception_with_its_parts():
    with pytest.raises(nestsmith.Refused, match=r"^<script>:2: cannot reorder j i: illegal") as caught:
        nestsmith.transform(WAVE, "simplify\nreorder j i")
    refusal = pickle.loads(pickle.dumps(caught.value))
    assert (refusal.kind, refusal.hint) == ("illegal", "skew j by 1 along i")
    assert "M[i - 1, j + 1]" in refusal.reason


def test_lists():
    assert "split L by N" in {step.name: step for step in nestsmith.list_steps()}["split"].usage
    assert {kernel.name: kernel for kernel in nestsmith.list_kernels()}["matmul"].real_sizes["N"] == 512


def test_check_proves_or_gives_an_input_that_shows_the_difference():
    assert nestsmith.check("matmul", nestsmith.transform("matmul", "split j by 4")).verdict == "proved"
    other = WAVE.replace("j + 1]", "j]")
    result = nestsmith.check(WAVE, other)
    assert not result
    assert "in the second" in result.detail
    first, second = (nestsmith.compile(text)(result.inputs["M"].copy()) for text in (WAVE, other))
    assert first.tobytes() != second.tobytes()


def test_a_campaign_repeats_at_any_number_of_jobs(tmp_path):
    one, two = (nestsmith.fuzz(["matmul", WAVE], cases=100, jobs=jobs, out=tmp_path) for jobs in (1, 2))
    assert (one.cases, one.findings) == (100, [])
    assert one.digest == two.digest != nestsmith.fuzz("matmul", cases=10, jobs=1, out=tmp_path).digest
    assert one.steps["split"].applied > 0


def test_ctrl_c_ends_a_campaign_and_its_workers(tmp_path):
    def press_ctrl_c(report):
        os.kill(os.getpid(), signal.SIGINT)

    children = Path(f"/proc/self/task/{os.getpid()}/children")
    before = children.read_text()
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        nestsmith.fuzz("axpy", time=500, jobs=1, out=tmp_path, on_progress=press_ctrl_c)
    signal.signal(signal.SIGINT, previous)
    assert children.read_text() == before


def test_bad_campaigns_are_refused(tmp_path):
    with pytest.raises(ValueError, match="jobs must be above 0"):
        nestsmith.fuzz(jobs=0)
    with pytest.raises(ValueError, match=tmp_path.name):
        nestsmith.replay(tmp_path)


def test_the_stub_declares_what_the_module_has():
    def compare(body, actual):
        declared = {node.target.id for node in body if isinstance(node, ast.AnnAssign)}
        declared |= {node.name for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
        assert {name for name in declared if name[0] != "_"} == {
            name for name in vars(actual) if name[0] != "_"
        }
        for node in body:
            if isinstance(node, ast.ClassDef):
                compare(node.body, getattr(actual, node.name))

    compare(ast.parse(Path(nestsmith.__file__).with_name("_core.pyi").read_text()).body, _core)
