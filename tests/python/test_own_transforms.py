"""Fuzzing Python steps and programs, and the examples of both."""

import os
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

import nestsmith
from nestsmith import tree

EXAMPLES = Path(__file__).parents[2] / "examples"
PEEL = f"nest:'{sys.executable}' -IS '{EXAMPLES / 'peel.py'}'"


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def only_finding(function, **options):
    report = nestsmith.fuzz("axpy", steps=function, cases=1, jobs=1, max_steps=0, reduce_time=0.2, **options)
    assert not report
    (finding,) = report.findings
    return finding


def run_python(*arguments):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    return subprocess.run(
        [sys.executable, *arguments], stdout=subprocess.PIPE, text=True, check=True, env=environment
    ).stdout


@nestsmith.loop_step
def backwards(loop):
    return replace(loop, body=tree.substitute(loop.body, loop.var, loop.lo + loop.hi - 1 - loop.index))


def test_a_wrong_step_is_caught_reduced_and_replayed():
    report = nestsmith.fuzz("seidel2d", steps=[backwards], cases=4, jobs=1)
    finding = report.findings[0]
    assert (finding.kind, finding.steps[-1].split()[0]) == ("wrong-result", "backwards")
    assert len(finding.kernel.splitlines()) <= 8
    assert finding.id in report.page.read_text()
    assert finding.kernel.strip() in str(report)
    assert nestsmith.replay(finding, steps=backwards).kind == "wrong-result"
    assert nestsmith.reduce(finding.dir, steps=backwards).id == finding.id

    mended = nestsmith.step(lambda kernel, loop: kernel.transform(f"reverse {loop}"), name="backwards")
    assert nestsmith.replay(finding, steps=mended) is None
    with pytest.raises(nestsmith.Error, match="backwards"):
        nestsmith.replay(finding)

    ids = [it.id for it in report.findings]
    Path("known.txt").write_text("\n".join(ids))
    for known in (ids, "known.txt"):
        again = nestsmith.fuzz("seidel2d", steps=[backwards], cases=4, jobs=1, known=known)
        assert again.passed
        assert again.findings[0].known


def test_right_steps_pass_with_one_digest_beside_busy_threads():
    def thirds(kernel, loop):
        return kernel.transform(f"split {loop} by 3; reverse {loop}_o")

    def as_text(kernel):
        return str(kernel.transform("simplify"))

    def spin():
        while not done.is_set():
            sum(range(100))

    done = threading.Event()
    thread = threading.Thread(target=spin)
    thread.start()
    try:
        one, two = (nestsmith.fuzz(steps=[thirds, as_text], cases=100, jobs=jobs) for jobs in (1, 2))
    finally:
        done.set()
        thread.join()
    assert one, one
    assert one.digest == two.digest
    assert min(one.steps["thirds"].applied, one.steps["thirds"].refused, one.steps["as_text"].applied) > 0


def test_an_exception_is_a_finding_with_its_traceback():
    def misspelt(kernel):
        return kernel.transform("simplfy")

    finding = only_finding(misspelt)
    assert finding.kind == "crash"
    assert "nestsmith.errors.Error" in finding.detail
    assert 'in misspelt\n    return kernel.transform("simplfy")' in finding.detail


@pytest.mark.parametrize(
    ("function", "kind", "words"),
    [
        (lambda kernel: sys.exit(0), "crash", "SystemExit"),
        (lambda kernel: os._exit(5), "crash", "code 5"),
        (lambda kernel: bytes(2**62), "out-of-memory", "MemoryError"),
        (lambda kernel: 7, "invalid-kernel", "int"),
        (lambda kernel: str(kernel)[:-3], "invalid-kernel", "error"),
        (lambda kernel: nestsmith.load("dot"), "invalid-kernel", "arguments changed"),
        (
            lambda kernel: tree.with_body(kernel, [tree.Let("v", tree.variable("nowhere"))]),
            "invalid-kernel",
            "nowhere",
        ),
    ],
)
def test_each_way_to_fail_has_its_kind(function, kind, words):
    finding = only_finding(nestsmith.step(function, name="mine"))
    assert finding.kind == kind
    assert words in finding.detail


def test_a_step_that_never_returns_is_a_hang():
    def stuck(kernel):
        threading.Event().wait()

    assert only_finding(stuck, hang_time=0.2).kind == "hang"


def test_what_is_printed_appears_once():
    script = """if True:
        import nestsmith
        def chatty(kernel):
            print("step", end=" ")
        print("before", end=" ")
        report = nestsmith.fuzz("axpy", steps=chatty, cases=5, jobs=2)
        print(report.steps["chatty"].refused)
    """
    first, *middle, count = run_python("-c", script).split()
    assert first == "before"
    assert middle == ["step"] * int(count) != []


def test_a_step_that_never_fires_can_fail_the_run():
    report = nestsmith.fuzz(
        "axpy", target="nest:sh -c 'echo too odd >&2; exit 3'", cases=8, min_fired=1, junit="j.xml"
    )
    assert (report.passed, report.fired, report.findings) == (False, 0, [])
    assert ("target", "unsupported", "too odd", 8) in report.refusals
    assert ElementTree.parse("j.xml").find(".//failure") is not None


def test_shards_and_features_choose_the_cases():
    def digest(**options):
        return int(nestsmith.fuzz(cases=20, jobs=1, **options).digest, 16)

    assert (digest(shard="1/2") + digest(shard=(2, 2))) % 2**64 == digest() != digest(features=["guards"])
    assert "functions" in [feature.name for feature in nestsmith.list_features()]
    assert any("fn " in str(nestsmith.generate(seed)) for seed in range(50))
    assert not any("fn " in str(nestsmith.generate(seed, "-functions")) for seed in range(50))


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"steps": lambda kernel: None}, nestsmith.Error, "has no name"),
        ({"steps": [backwards, backwards]}, nestsmith.Error, "already a step"),
        ({"steps": "split i by 2"}, TypeError, "not a script"),
        ({"steps": lambda: None}, TypeError, "takes a kernel"),
        ({"target": "nest:no-such-pass"}, nestsmith.Error, "no program"),
        ({"features": "loops,"}, nestsmith.Error, "loops"),
        ({"shard": (3, 2)}, nestsmith.Error, "3/2"),
        ({"min_fired": 101}, nestsmith.Error, "min_fired"),
        ({"jobs": 1.5}, TypeError, "jobs cannot be 1.5"),
    ],
)
def test_bad_input_is_named(options, error, words):
    with pytest.raises(error, match=words):
        nestsmith.fuzz(cases=1, **options)


def test_the_example_step_has_its_fault_found():
    assert "cut_after_four" in run_python(EXAMPLES / "python_step.py")


def test_the_example_program_has_its_fault_found_and_mended():
    report = nestsmith.fuzz(target=PEEL, cases=200, max_findings=1, reduce_time=0.5)
    assert report.findings[0].kind in ("wrong-result", "fault")
    assert report.findings[0].steps[-1] == "target"
    mended = nestsmith.fuzz(target=f"{PEEL} --mended", cases=report.cases + 20, min_fired=80)
    assert mended, mended
