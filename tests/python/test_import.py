"""Reading C."""

from pathlib import Path

import numpy as np
import pytest

import nestsmith

SCALE = """
float factor = FACTOR;
void scale(int n, int step, float *x) { for (int i = 0; i < n; i++) x[i * step] *= factor; }
"""


def test_a_c_function_runs(tmp_path: Path):
    (tmp_path / "k.c").write_text(SCALE)
    kernel, notes, initial = nestsmith.import_c(
        tmp_path / "k.c", "scale", define={"FACTOR": 2}, fix={"step": 2}, extent={"x": "2*n"}, sizes={"n": 2}
    )
    assert initial == {"factor": [2.0]}
    assert any("not to overlap: x, factor" in note for note in notes)
    x = np.array([1, 2, 3, 4], np.float32)
    nestsmith.compile(kernel)(x, 2.0)
    assert x.tolist() == [2, 2, 6, 4]


def test_a_drop_in_has_the_steps_and_the_original(tmp_path: Path):
    (tmp_path / "k.c").write_text(SCALE)
    text = nestsmith.import_c(tmp_path / "k.c", define={"FACTOR": 2}, sizes={"n": 7}).drop_in("specialize")
    assert "if (n != 7) return false;" in text
    assert "#define FACTOR 2" in text
    assert "void scale(int n, int step, float *x) {\n  if (ns_ran_scale(" in text


def test_load_takes_c_and_refuses_by_line(tmp_path: Path):
    path = tmp_path / "k.c"
    path.write_text(SCALE.replace("FACTOR", "1"))
    assert nestsmith.load(path, n=5).sizes == {"n": 5, "step": 1}
    path.write_text("void f(int *x) {\n  while (*x) --*x;\n}")
    with pytest.raises(nestsmith.Error, match=r"k\.c:2:3: error: cannot import a while loop"):
        nestsmith.load(path)
