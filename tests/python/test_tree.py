"""Reading and rebuilding a kernel's statements."""

from dataclasses import replace

import pytest

import nestsmith
from nestsmith import tree
from nestsmith.errors import InvalidKernel

SCAN = nestsmith.parse("""kernel scan(N = 6) {
  inout x: f32[N + 1]
  for i in 0..N {
    x[i + 1] += x[i] * 2.0
  }
}""")


def test_any_kernel_is_rebuilt_as_it_was():
    kernels = [nestsmith.load(info.name) for info in nestsmith.list_kernels()]
    for kernel in kernels + [nestsmith.generate(seed) for seed in range(200)]:
        assert tree.with_body(kernel, tree.map_exprs(tree.body(kernel), lambda expr: None)) == kernel


def test_the_parts_of_a_statement():
    loop, store = tree.walk(tree.body(SCAN))
    assert (loop.var, loop.lo.number, loop.hi.symbol) == ("i", 0, "N")
    assert (store.buffer, store.op, store.value.op) == ("x", "+", "*")
    load, two = store.value.operands
    assert (load.op, load.symbol, two.op, two.number) == ("load", "x", "constant", 2.0)
    ((factor, atom),), constant = store.indices[0].terms()
    assert (factor, constant) == (1, 1)
    assert (atom.is_pure, load.is_pure) == (True, False)
    assert atom.same_as(loop.index)
    assert not atom.same_as(loop.hi)


def test_copies_get_names_of_their_own():
    def peel(loop):
        return [*tree.substitute(loop.body, "i", 0), replace(loop, lo=1, hi=3), replace(loop, lo=3)]

    peeled = tree.rewrite_loop(SCAN, "i", peel)
    assert "for i_2 in 3..N" in str(peeled)
    assert nestsmith.check(SCAN, peeled).verdict == "proved"


def test_expressions_are_rewritten_from_the_inside():
    def by_addition(expr):
        return (
            expr.operands[0] + expr.operands[0] if expr.op == "*" and expr.operands[1].number == 2 else None
        )

    assert "+= x[i] + x[i]" in str(tree.with_body(SCAN, tree.map_exprs(tree.body(SCAN), by_addition)))


def test_what_is_rebuilt_is_verified():
    (loop,) = tree.body(SCAN)
    (store,) = loop.body
    for wrong in [
        store,
        replace(loop, parallel=True),
        replace(loop, vector=-3),
        replace(loop, body=[replace(store, value=loop.index)]),
        replace(loop, body=[replace(store, indices=[])]),
        replace(loop, body=[replace(store, op="<")]),
        replace(loop, var="no name"),
    ]:
        with pytest.raises(InvalidKernel):
            tree.with_body(SCAN, [wrong])
    with pytest.raises(TypeError, match="not a str"):
        tree.with_body(SCAN, ["for"])
    with pytest.raises(nestsmith.Error, match="must keep their number and types"):
        store.value.with_operands(loop.index, loop.index)
    with pytest.raises(nestsmith.Error, match="no loop 'j'"):
        tree.rewrite_loop(SCAN, "j", lambda loop: loop)
