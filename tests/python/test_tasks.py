"""The graded tasks, without a server."""

import copy
import pickle

import pytest

import nestsmith
from nestsmith.tasks import EASY, PASS_NAMES, STOP, TaskEnv, list_task_kernels, yardstick


def test_the_shortest_order_earns_the_top_grade():
    env = TaskEnv("modelled")
    kernel = env.reset(EASY, seed=1).kernel_name
    order = yardstick(kernel, "modelled").shortest_order
    assert env.grade() == 0
    for pass_id in order:
        seen = env.step(pass_id)
        assert (seen.last_pass_name, seen.grader_score) == (PASS_NAMES[pass_id], None)
    seen = env.step(STOP)
    assert (seen.done, seen.passes_applied) == (True, order)
    assert seen.grader_score == env.grade() == nestsmith.grade(kernel, order, "modelled") == 1


def test_an_observation_keeps_its_own_synergy_state():
    env = TaskEnv("modelled")
    first = env.reset(seed=2)
    costs = [copy.deepcopy(env).step(pass_id).estimated_cost for pass_id in range(STOP)]
    env.step(costs.index(min(costs)))
    assert pickle.loads(pickle.dumps(first)).synergy_state == first.synergy_state
    assert first.synergy_state == pytest.approx([1 - cost / first.baseline_cost for cost in costs])


def test_seeds_draw_from_the_split():
    env = TaskEnv("modelled")
    drawn = {env.reset(seed=seed, split="test").kernel_name for seed in range(10)}
    assert len(drawn) > 1
    assert drawn <= {kernel.name for kernel in list_task_kernels() if kernel.split == "test"}


def test_bad_input():
    env = TaskEnv("modelled")
    with pytest.raises(ValueError, match="reset"):
        env.step(0)
    for arguments in ({"task_id": 4}, {"seed": -1}, {"kernel": "nope"}, {"split": "nope"}):
        with pytest.raises(ValueError, match=str(*arguments.values())):
            env.reset(**arguments)
    with pytest.raises(ValueError, match="only runtime and modelled"):
        TaskEnv("guessed")
