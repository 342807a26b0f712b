"""Calling kernels on NumPy arrays."""

import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import nestsmith

matmul = nestsmith.compile("matmul")


def whole_numbers(*shape):
    return np.random.default_rng(1).integers(-9, 9, shape).astype(np.float32)


def test_it_writes_in_place_by_position_or_by_name():
    a, b, c = whole_numbers(9, 7), whole_numbers(7, 19), np.empty((2, 9, 19), np.float32)
    first = c[0]
    assert matmul(a, b, first) is first
    matmul(a, C=c[1], B=b)
    assert (c == a @ b).all()


@pytest.mark.parametrize("backend", ["native", "reference", "c"])
def test_outputs_that_are_left_out_are_made(backend):
    a, b = whole_numbers(9, 7), whole_numbers(7, 19)
    compiled = pickle.loads(pickle.dumps(nestsmith.compile("matmul", backend=backend)))
    assert (compiled(a, b) == a @ b).all()


def test_every_built_in_kernel_agrees_with_the_reference_at_sizes_that_the_shapes_imply():
    for info in nestsmith.list_kernels():
        kernel = nestsmith.load(info.name)
        expected, got = kernel.seeded_arguments(), kernel.seeded_arguments()
        nestsmith.compile(kernel, backend="reference")(**expected)
        in_shapes = {
            size: value
            for size, value in info.real_sizes.items()
            if size in str(kernel).split("{", 1)[1].split("\n\n")[0]
        }
        nestsmith.compile(kernel.with_sizes(**in_shapes))(**got)
        np.testing.assert_equal(got, expected, info.name)


def test_sizes_follow_from_shapes_or_are_named():
    for n in range(1, 40):
        a = whole_numbers(n, n)
        assert (matmul(a, a) == a @ a).all()
    signal, taps = whole_numbers(100), whole_numbers(5)
    assert (nestsmith.compile("conv1d")(signal, taps) == np.convolve(signal, taps, "valid")).all()
    halves = nestsmith.compile("""kernel halves(N = 4, T = 1) {
      in half: i64[N / 2]; in square: u8[N * N]; out seen: i64[2]
      seen[0] = N; seen[1] = T
    }""")
    assert list(halves(np.zeros(3, np.int64), np.zeros(49, np.uint8), T=5)) == [7, 5]


def test_scalars():
    y = np.ones(3, np.float32)
    for a in (2, 2.0, np.float64(2), np.array(2, np.float32), np.array([2], np.float32)):
        nestsmith.compile("axpy")(a, np.ones(3, np.float32), y)
    assert list(y) == [11, 11, 11]
    assert nestsmith.compile("dot")(y, y) == 363
    widen = nestsmith.compile("kernel widen() { in a: i8; out b: i32; out c: i32; b = a; c = -a }")
    assert widen(-128) == (-128, 128)
    with pytest.raises(ValueError, match="a is 128, which is out of range for i8"):
        widen(128)
    with pytest.raises(TypeError, match=r"a must be i8, not 1\.5"):
        widen(1.5)
    with pytest.raises(TypeError, match="b must be an array of int32, not int"):
        widen(1, 0)
    with pytest.raises(ValueError, match="b is read-only"):
        widen(1, np.int32(0))


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        (lambda c: c.astype(float), TypeError, "C must be an array of float32, not an array of float64"),
        (lambda c: c.astype(">f4"), TypeError, "not an array of >f4"),
        (lambda c: c.view(np.int32), TypeError, "not an array of int32"),
        (lambda c: c.tolist(), TypeError, "not list"),
        (lambda c: c[:3], ValueError, r"C has the shape \[3, 4\].*\[M, N\], which is \[4, 4\] at M = 4"),
        (lambda c: c.ravel(), ValueError, r"C has the shape \[16\]"),
        (lambda c: c.T, ValueError, "C is not C-contiguous"),
        (lambda c: np.broadcast_to(c, c.shape), ValueError, "C is read-only"),
        (lambda c: np.ndarray((4, 4), np.float32, bytearray(65), 1), ValueError, "C is not aligned"),
    ],
)
def test_an_output_is_never_converted(change, error, message):
    a = whole_numbers(4, 4)
    with pytest.raises(error, match=message):
        matmul(a, a, change(a.copy()))


def test_an_output_overlaps_nothing():
    rows = whole_numbers(8, 4)
    matmul(rows[:4], rows[:4], rows[4:])
    with pytest.raises(ValueError, match="A and C overlap"):
        matmul(rows[:4], rows[:4].copy(), rows[3:7])


def test_bad_calls():
    a = whole_numbers(4, 4)
    with pytest.raises(TypeError, match="matmul needs the argument B"):
        matmul(a)
    with pytest.raises(TypeError, match="takes 3 arguments, not 4"):
        matmul(a, a, a, a)
    with pytest.raises(TypeError, match="is given A twice"):
        matmul(a, a, A=a)
    with pytest.raises(TypeError, match="no argument or size 'c'; did you mean 'C'"):
        matmul(a, a, c=a)
    with pytest.raises(ValueError, match="N = 5"):
        matmul(a, a, N=5)
    with pytest.raises(ValueError, match=r"A has the shape \[0, 4\]"):
        matmul(a[:0], a)


def test_a_fault_is_an_exception():
    gather = nestsmith.compile("kernel gather() { in at: i64; inout x: f32[4]; x[at] = 1 }")
    with pytest.raises(nestsmith.Fault, match="4"):
        gather(4, np.zeros(4, np.float32))


def test_a_run_releases_the_gil():
    slow = nestsmith.compile("""kernel slow() {
      inout flags: f64[3]
      flags[0] = 1
      for i in 0..5000000 { flags[2] = sqrt(flags[2] + 1) }
      flags[1] = 1
    }""")
    seen_running = False
    # With the GIL held throughout a run, no number of runs would show one that is half done.
    for _ in range(20):
        flags = np.zeros(3)
        thread = threading.Thread(target=slow, args=[flags])
        thread.start()
        while thread.is_alive() and not seen_running:
            seen_running = flags.tolist()[:2] == [1, 0]
        thread.join()
        if seen_running:
            break
    assert seen_running


def test_threads_share_one_function_and_no_array_is_kept():
    arrays = [whole_numbers(n, n) for n in range(1, 50)]
    before = sys.getrefcount(arrays[0])
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda a: (matmul(a, a) == a @ a).all(), arrays * 4))
    after = sys.getrefcount(arrays[0])
    assert after == before
