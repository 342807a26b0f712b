"""CompilerGym's API."""

import copy
import hashlib
import io
import json
import pickle
import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import networkx
import numpy as np
import pytest

import nestsmith
from nestsmith import CompilerEnvState, CompilerEnvStateReader, CompilerEnvStateWriter
from nestsmith.spaces import Reward, Scalar

COUNT = "IrInstructionCount"
FOLDABLE = """kernel foldable(N = 64) {
  in x: f32[N]; out y: f32[N]
  for i in 0..N { let unused = x[i] * 3.0; y[i] = x[i] * (f32(2) + f32(3)) }
}"""
DEAD_CODE, FOLD, STOP = 0, 1, 15


@pytest.fixture
def env():
    with nestsmith.make(benchmark=FOLDABLE, observation_space="Autophase", reward_space=COUNT) as env:
        yield env


def test_an_episode(env):
    first = env.reset()
    assert first in env.observation_space
    count = env.observation[COUNT]
    observation, reward, done, info = env.step(env.action_space["constant_folding"])
    assert reward == count - env.observation.IrInstructionCount() > 0
    assert not np.array_equal(observation, first)
    assert (done, info) == (False, {"action_had_no_effect": False, "new_action_space": False})
    assert env.step(np.int64(FOLD))[3]["action_had_no_effect"]
    _, more, done, _ = env.multistep(iter([DEAD_CODE, STOP]))
    assert (done, env.in_episode) == (True, False)
    assert env.episode_reward == reward + more
    assert env.actions == [FOLD, FOLD, DEAD_CODE, STOP]
    assert env.ir_sha1 == hashlib.sha1(env.render("ansi").encode()).hexdigest()
    assert nestsmith.check(FOLDABLE, env.kernel)


def test_the_defaults():
    env = nestsmith.make()
    assert env.reset() is None
    assert env.reward_space == "Runtime"
    assert isinstance(env.step(0)[1], float)
    env.reset(reward_space=None)
    assert env.step(0)[:3] == (None, None, False)
    assert env.episode_reward is None
    assert nestsmith.make("Schedule-v0").action_space.name == "Schedule"


def test_the_action_space(env):
    space = env.action_space
    assert (space.n, space.flags[STOP], space.names[4]) == (16, "stop", "vectorization")
    assert space.from_string(space.to_string([3, np.int64(1)])) == [3, 1]
    assert len(space.descriptions) == 16
    assert space.sample(mask=np.arange(16) == 7) == 7
    with pytest.raises(LookupError, match="vectorisation"):
        space.from_string("vectorisation")
    with pytest.raises(ValueError, match="99"):
        space.to_string([99])


def test_lists_of_spaces_give_lists_and_leave_the_total_alone(env):
    env.reset()
    specs = ["Ir", env.observation.spaces[COUNT]]
    observations, rewards, _, _ = env.step(
        FOLD, observation_spaces=specs, reward_spaces=[COUNT + "Norm", COUNT]
    )
    assert observations == [env.ir, env.observation[COUNT]]
    assert 0 < rewards[0] < 1 <= rewards[1]
    assert env.episode_reward == 0
    assert env.step(FOLD, observation_spaces=[], reward_spaces=[])[:2] == (None, None)


def test_every_observation_lies_in_its_space():
    env = nestsmith.make(benchmark="dense")
    env.reset()
    for name, spec in env.observation.spaces.items():
        if name.startswith("Bitcode") and not shutil.which("clang"):
            continue
        assert env.observation[name] in spec.space, name
        assert type(spec.default_value) is type(env.observation[name]), name
    assert isinstance(env.observation.Programl(), networkx.MultiDiGraph)
    assert len(env.observation.Programl()) == len(env.observation.ProgramlJson()["nodes"]) > 0
    assert list(env.observation.AutophaseDict().values()) == list(env.observation.Autophase())
    assert isinstance(env.observation.CpuInfo(), dict)
    env.runtime_observation_count = 3
    assert env.fork().observation.Runtime().shape == (3,)


def test_a_reward_counts_from_when_it_was_last_read(env):
    env.reset(reward_space=None)
    env.step(FOLD)
    assert env.reward[COUNT] > 0
    assert env.reward.IrInstructionCount() == 0
    space = env.reward.spaces[COUNT + "Oz"]
    assert (space.success_threshold, space.deterministic, space.reward_on_error(2)) == (1, True, -2)
    assert not env.reward.spaces["Runtime"].deterministic


class LinesSaved(Reward):
    def __init__(self):
        super().__init__(name="lines", observation_spaces=["Lines"], default_negates_returns=True)

    def reset(self, benchmark, observation_view):
        self.previous = observation_view["Lines"]

    def update(self, actions, observations, observation_view):
        saved, self.previous = self.previous - observations[0], observations[0]
        return saved


def test_spaces_that_users_define(env):
    space = Scalar("Lines", min=0, dtype=int)
    env.observation.add_derived_space(
        id="Lines", base_id="Ir", space=space, translate=lambda ir: ir.count("\n")
    )
    env.reward.add_space(LinesSaved())
    lines = env.reset(observation_space="Lines", reward_space="lines")
    assert lines == env.ir.count("\n") == env.observation.Lines()
    assert env.observation_space_spec.deterministic
    fork = env.fork()
    assert env.step(DEAD_CODE)[:2] == fork.step(DEAD_CODE)[:2] == (lines - 1, 1)
    assert env.episode_reward == fork.state.reward == 1


@pytest.mark.parametrize("id", ["PassOrder-v0", "Schedule-v0"])
@pytest.mark.parametrize("benchmark", ["blur", "generator://nests-v0/3"])
def test_forks_and_replays_match(id, benchmark):
    def make():
        return nestsmith.make(id, benchmark=benchmark, observation_space="IrSha1", reward_space=COUNT)

    env, draw = make(), random.Random(1)
    env.reset()
    for _ in range(8):
        offered = env.action_masks()[:-1].nonzero()[0]
        if len(offered) == 0:
            break
        action = draw.choice(offered)
        fork = copy.deepcopy(env)
        assert fork.step(action) == env.step(action)
        fork.step(fork.action_space["stop"])
    assert len(env.actions) >= 3
    replay = make()
    replay.apply(env.state)
    assert (replay.state, replay.ir_sha1) == (env.state, env.ir_sha1)
    with pytest.raises(TypeError, match="deepcopy"):
        copy.copy(env)


def test_validation(env):
    env.reset()
    env.step(FOLD)
    result = env.validate()
    assert (result.okay(), result.reward_validated, result.benchmark_semantics_validated) == (
        True,
        True,
        True,
    )
    state = env.state
    state.reward += 1
    assert env.validate(state).reward_validation_failed
    state.commandline = "no_such_pass"
    result = env.validate(state)
    assert (result.okay(), result.actions_replay_failed) == (False, True)
    assert "no_such_pass" in result.error_details
    assert env.actions == [FOLD]


def test_a_new_benchmark_waits_for_reset(env):
    env.reset("dot")
    with pytest.warns(UserWarning, match="no effect until reset"):
        env.benchmark = "benchmark://small-v0/axpy?N=512"
    assert env.kernel.name == env.benchmark.kernel.name == "dot"
    env.reset()
    assert env.kernel.sizes == {"N": 512}
    uri = env.benchmark.uri
    assert (uri.scheme, uri.dataset, uri.path, uri.params) == (
        "benchmark",
        "small-v0",
        "/axpy",
        {"N": ["512"]},
    )


@pytest.mark.parametrize(
    ("mistake", "error"),
    [
        (lambda env: env.step(16), ValueError),
        (lambda env: env.step(-1), ValueError),
        (lambda env: env.step(2**70), ValueError),
        (lambda env: env.step(1.5), TypeError),
        (lambda env: env.step("stop"), TypeError),
        (lambda env: env.multistep([DEAD_CODE, 99]), ValueError),
        (lambda env: env.step(DEAD_CODE, observation_spaces=["nope"]), KeyError),
        (lambda env: env.step(DEAD_CODE, reward_spaces=["nope"]), KeyError),
        (lambda env: env.observation["nope"], KeyError),
        (lambda env: env.observation.nope(), AttributeError),
        (lambda env: env.reward["nope"], KeyError),
        (lambda env: env.reset(benchmark="dot", observation_space="nope"), LookupError),
        (lambda env: env.reset(reward_space="Runtime", action_space="nope"), LookupError),
        (lambda env: env.reset(benchmark="benchmark://nope-v0/dot", reward_space="Runtime"), LookupError),
        (lambda env: env.reset(benchmark="file:///no/such.nest"), FileNotFoundError),
        (lambda env: env.reset(benchmark=__file__), nestsmith.errors.BenchmarkInitError),
        (lambda env: env.reset(benchmark=7), TypeError),
        (lambda env: setattr(env, "reward_space", "nope"), LookupError),
        (lambda env: setattr(env, "runtime_observation_count", 0), ValueError),
        (lambda env: env.render("rgb_array"), ValueError),
    ],
)
def test_bad_input_leaves_the_episode_as_it_was(env, mistake, error):
    env.reset()
    env.step(FOLD)
    untouched = env.fork()
    with pytest.raises(error):
        mistake(env)
    assert env.step(DEAD_CODE)[1:] == untouched.step(DEAD_CODE)[1:]
    assert env.state == untouched.state
    assert np.array_equal(env.reset(), untouched.reset())


def test_a_step_needs_an_episode(env):
    with pytest.raises(nestsmith.SessionNotFound, match="reset"):
        env.step(0)
    env.reset()
    env.step(STOP)
    with pytest.raises(nestsmith.SessionNotFound, match="reset"):
        env.step(0)
    env.close()
    with pytest.raises(nestsmith.SessionNotFound, match="reset"):
        env.observation["Ir"]


def test_a_kernel_that_faults_ends_the_episode_with_the_error_reward():
    kernel = "kernel faulty() { in at: i64; out x: f32[1]; x[at * at + 5] = 1 }"
    env = nestsmith.make(benchmark=kernel, observation_space="Programl", reward_space=COUNT)
    env.reset()
    observation, rewards, done, info = env.step(0, reward_spaces=["Runtime"])
    assert (len(observation), rewards, done, info["error_type"]) == (0, [0], True, "Fault")
    with pytest.raises(nestsmith.ServiceError):
        env.observation["Runtime"]


def test_threads_may_share_an_environment():
    env = nestsmith.make(benchmark="dot", observation_space="Ir", cache=False)
    env.reset()

    def play(action):
        env.step(action)
        return env.fork().reset()

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(play, [*range(STOP)] * 3))) == 1
    assert sorted(env.actions) == sorted([*range(STOP)] * 3)


def test_states_as_csv(tmp_path):
    states = [
        CompilerEnvState(benchmark="file:///a, b.nest", commandline='x; "y"', walltime=1.5, reward=0.1),
        CompilerEnvState(benchmark="=1+1", commandline="", walltime=0),
    ]
    with CompilerEnvStateWriter(
        (tmp_path / "states.csv").open("w", encoding="utf-8-sig", newline="\r\n")
    ) as writer:
        for state in states:
            writer.write_state(state)
    assert list(CompilerEnvStateReader.read_paths([tmp_path / "states.csv"])) == states
    assert CompilerEnvState(**json.loads(states[0].json())) == states[0] != states[1]
    with pytest.raises(ValueError, match="many"):
        list(CompilerEnvStateReader(io.StringIO("dot,many,1,stop\n")))


def test_datasets(env, tmp_path):
    small = env.datasets["benchmark://small-v0"]
    assert len(list(small.benchmark_uris())) == small.size == len(nestsmith.list_kernels())
    assert small["dot"] == env.datasets.benchmark("dot") == "benchmark://small-v0/dot"
    assert [benchmark.kernel for benchmark in islice(env.datasets["generator://nests-v0"], 2)][
        1
    ] == nestsmith.generate(1)
    assert len({env.datasets.random_benchmark(np.random.default_rng(seed % 3)) for seed in range(6)}) == 3
    assert "nope-v0" not in env.datasets
    (tmp_path / "mine.nest").write_text(FOLDABLE)
    mine = pickle.loads(pickle.dumps(nestsmith.Dataset.from_files(tmp_path)))
    assert list(mine) == [env.make_benchmark(tmp_path / "mine.nest")]


def test_a_program_may_end_while_its_daemon_threads_step():
    program = """if True:
        import nestsmith, threading
        def play(env):
            while True:
                env.reset(), env.step(10), playing.set()
        playing = threading.Event()
        for _ in range(3):
            threading.Thread(target=play, args=[nestsmith.make(cache=False)], daemon=True).start()
        playing.wait()
    """
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_pipelines_replay_to_their_baselines():
    env = nestsmith.make(benchmark="dense", reward_space="ModelledCostO3")
    env.reset()
    assert env.multistep(nestsmith.O3_ACTIONS)[1] == 1
    env.reset(reward_space="ObjectTextSizeOz")
    assert env.multistep(nestsmith.OZ_ACTIONS)[1] == 1


def test_a_missing_tool_leaves_the_episode_as_it_was(env, monkeypatch):
    monkeypatch.setenv("CLANG", "/no/such/clang")
    env.reset(reward_space=COUNT)
    before = env.ir_sha1
    with pytest.raises(ValueError, match="clang"):
        env.step(FOLD, observation_spaces=["Bitcode"])
    assert (env.ir_sha1, env.actions, env.episode_reward) == (before, [], 0)
    assert env.step(FOLD)[1] > 0


def test_a_name_in_place_of_a_list_is_refused(env):
    env.reset()
    with pytest.raises(TypeError, match="lists of names"):
        env.step(FOLD, observation_spaces="Ir")
