"""The Gymnasium environments."""

import copy

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import nestsmith

IDS = ["nestsmith/PassOrder-v0", "nestsmith/Schedule-v0"]
COUNT = "IrInstructionCount"


@pytest.mark.parametrize("id", IDS)
@pytest.mark.parametrize("arguments", [{}, {"benchmark": "train-v0", "reward_space": COUNT + "Norm"}])
def test_check_env(id, arguments):
    env = gymnasium.make(id, **arguments).unwrapped
    # This switches on the checks of repeatability, which the cache lets even a measured reward pass.
    env.spec.nondeterministic = False
    check_env(env)


@pytest.mark.parametrize(
    ("id", "arguments", "steps"),
    [(IDS[0], {}, 45), (IDS[1], {}, 12), (IDS[1], {"max_episode_steps": 25}, 25)],
)
def test_episodes_are_truncated(id, arguments, steps):
    env = gymnasium.make(id, reward_space=COUNT, **arguments)
    env.reset()
    assert [env.step(0)[2:4] for _ in range(steps)] == [(False, False)] * (steps - 1) + [(False, True)]


def test_masks():
    env = gymnasium.make("nestsmith/Schedule-v0", benchmark="seidel2d", reward_space=COUNT)
    before, _ = env.reset()
    mask = env.action_masks()
    assert (mask.dtype, mask.shape) == (bool, (env.action_space.n,))
    assert (gymnasium.wrappers.RecordEpisodeStatistics(env).get_wrapper_attr("action_masks")() == mask).all()
    for action in np.flatnonzero(~mask):
        observation, reward, terminated, _, info = env.unwrapped.step(action)
        assert (reward, terminated, info["action_had_no_effect"]) == (0, False, True)
        assert info["refusal"]
        assert (observation == before).all()
    for action in np.flatnonzero(mask):
        assert "refusal" not in copy.deepcopy(env).step(action)[4]
    with pytest.raises(ValueError, match=str(len(mask))):
        env.step(len(mask))
    assert env.step(len(mask) - 1)[2]


def test_benchmarks_by_path_folder_or_dataset(tmp_path):
    for name in ("dot", "axpy"):
        (tmp_path / f"{name}.nest").write_text(str(nestsmith.load(name)))

    def drawn(benchmark, seed=1):
        env = gymnasium.make(IDS[0], benchmark=benchmark, reward_space=COUNT)
        return [env.reset(seed=seed if episode == 0 else None)[1]["benchmark"] for episode in range(8)]

    assert set(drawn(tmp_path / "dot.nest")) == {(tmp_path / "dot.nest").as_uri()}
    assert len(set(drawn(str(tmp_path)))) == 2
    assert (
        drawn("generator://nests-v0")
        == drawn("generator://nests-v0")
        != drawn("generator://nests-v0", seed=2)
    )
    env = gymnasium.make(IDS[0], render_mode="ansi")
    env.reset(options={"benchmark": "blur"})
    assert "kernel blur" in env.render()
    with pytest.raises(LookupError, match="did you mean 'blur'"):
        env.reset(options={"benchmark": "blurr"})


@pytest.mark.parametrize("id", IDS)
@pytest.mark.parametrize("mode", ["sync", "async"])
def test_vector_environments(id, mode):
    envs = gymnasium.make_vec(id, 2, mode, benchmark=nestsmith.Dataset.named("train-v0"), max_episode_steps=4)
    observations, _ = envs.reset(seed=1)
    envs.single_action_space.seed(1)
    episodes = 0
    for _ in range(12):
        actions = [envs.single_action_space.sample(mask) for mask in envs.call("action_masks")]
        observations, rewards, terminated, truncated, infos = envs.step(np.array(actions))
        assert observations in envs.observation_space
        assert np.isfinite(rewards).all()
        assert not {"refusal", "error_type"} & infos.keys()
        episodes += (terminated | truncated).sum()
    envs.close()
    assert episodes >= 4
