import numpy as np
import pytest

import nestsmith


@pytest.fixture
def kernel():
    return nestsmith.load("gemv", M=40, N=50)


def test_the_tuned_kernel_gives_the_same_bits(kernel):
    tuned = nestsmith.tune(kernel, time=600, trials=3)
    assert tuned.trials == 3
    assert tuned.seconds <= tuned.baseline_seconds
    assert tuned.kernel == kernel.transform(tuned.steps)
    arguments = kernel.seeded_arguments()
    del arguments["y"]
    np.testing.assert_array_equal(
        nestsmith.compile(tuned.kernel)(**arguments), nestsmith.compile(kernel)(**arguments)
    )


def test_ctrl_c_gives_the_best_so_far(kernel):
    def interrupt(progress):
        if progress.trials == 2:
            raise KeyboardInterrupt

    tuned = nestsmith.tune(kernel, time=600, on_progress=interrupt)
    assert (tuned.interrupted, tuned.trials) == (True, 2)


def test_other_exceptions_of_the_callback_pass(kernel):
    with pytest.raises(ZeroDivisionError):
        nestsmith.tune(kernel, on_progress=lambda _: 1 / 0)


@pytest.mark.parametrize(
    ("options", "cause"), [({"time": 0}, "time"), ({"threads": 0}, "threads"), ({"trials": 0}, "trials")]
)
def test_bad_options_are_named(kernel, options, cause):
    with pytest.raises(nestsmith.Error, match=cause):
        nestsmith.tune(kernel, **options)
