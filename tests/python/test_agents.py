import math
from dataclasses import replace
from importlib.util import find_spec

import pytest

import nestsmith
from nestsmith.agents import leaderboard, search
from nestsmith.agents.__main__ import main
from nestsmith.agents.arenas import ARENAS, PASSES, SCHEDULE, Episode, after_o3, kernels_of
from nestsmith.agents.practice import practice_kernel
from nestsmith.agents.scoring import task_grade
from nestsmith.agents.training import CHARGE_PER_STEP, TrainingEnv
from nestsmith.tasks import STOP, yardstick

each_arena = pytest.mark.parametrize("arena", ARENAS.values(), ids=list(ARENAS))
needs_ppo = pytest.mark.skipif(not find_spec("sb3_contrib"), reason="needs the agents extra")


def played(kernel, actions):
    episode = Episode(PASSES, kernel)
    for action in actions:
        episode.take(action)
    return episode


@each_arena
def test_training_sees_no_test_kernel_and_can_hold_out_the_validation_ones(arena):
    def names(uris):
        return {uri.rsplit("/", 1)[1] for uri in uris}

    everything, rest = names(arena.training_kernels(False)), names(arena.training_kernels(True))
    assert everything.isdisjoint(names(uri for name in arena.test_sets for uri in kernels_of(name)))
    assert everything - rest == names(arena.validation_kernels()) != set()


def test_episodes_keep_the_hard_tasks_rules():
    episode = played("gaussian_blur", [1, 2])
    assert episode.env.action_masks()[1]
    assert 1 not in episode.moves()
    assert PASSES.max_steps == nestsmith.TaskEnv("modelled").reset(kernel="saxpby").max_steps
    assert played("saxpby", range(PASSES.max_steps)).done


@pytest.mark.parametrize("cost", ["modelled", "runtime"])
def test_grades_are_the_tasks_own(cost):
    grades = set()
    for kernel in ["saxpby", "newton_roots"]:
        for order in [yardstick(kernel, cost).best_order, [10, 13, 4, 5, 0, 1, 3, 6, 2], [13, 4, 2]]:
            for length in range(len(order) + 1):
                grades.add(grade := task_grade(played(kernel, order[:length]), cost))
                assert grade == nestsmith.grade(kernel, order[:length], cost)
    assert len(grades) > 4


def test_o3_gives_one_kernel_with_its_idle_passes_or_without():
    whole, short = after_o3("saxpby"), after_o3("saxpby", skip_idle=True)
    assert whole.cost() == short.cost() == whole.env.observation["ModelledCostO3"]
    assert task_grade(whole, "modelled") < task_grade(short, "modelled")


def test_greedy_follows_the_tasks_synergy_state():
    env = nestsmith.TaskEnv("modelled")
    seen = env.reset(kernel="cross_fade")
    while (gain := max(seen.synergy_state)) >= PASSES.least_gain:
        seen = env.step(seen.synergy_state.index(gain))
    episode, _ = leaderboard.searching("", search.greedy).act(Episode(PASSES, "cross_fade"))
    assert episode.actions == seen.passes_applied != []


def test_beam_search_finds_an_enabling_pass_that_greedy_misses():
    greedy, _ = leaderboard.searching("", search.greedy).act(Episode(PASSES, "newton_roots"))
    beam, _ = leaderboard.searching("", search.beam).act(Episode(PASSES, "newton_roots"))
    assert beam.actions.index(13) < beam.actions.index(4)
    assert beam.cost() < greedy.cost() / 2


@each_arena
def test_agents_report_what_they_spend_and_keep_to_the_budget(arena, monkeypatch):
    costed = []
    monkeypatch.setattr(Episode, "cost", lambda _, space: costed.append(space) or 1 / len(costed))
    for agent in leaderboard.baselines(arena):
        costed.clear()
        _, spent = agent.act(Episode(replace(arena, evaluations=17), "matmul"))
        assert spent in (0, 17)
        assert len(costed) == spent + bool(spent)  # a search also costs its start


def test_practice_kernels_follow_their_seeds_and_run():
    kernels = [practice_kernel(seed) for seed in range(200)]
    assert practice_kernel(7) == kernels[7]
    assert len(set(map(str, kernels))) == len(kernels)
    for kernel in kernels[:10]:
        assert math.isfinite(after_o3(kernel.with_sizes(N=24)).cost("Runtime"))


def test_o3_earns_nothing_in_training_but_its_charges():
    env = TrainingEnv(replace(PASSES, max_steps=16))
    env.reset(seed=3)
    rewards = [env.step(action)[1] for action in [*nestsmith.O3_ACTIONS, STOP]]
    assert rewards == [-CHARGE_PER_STEP] * 15 + [0]


@each_arena
def test_a_seed_gives_one_training_episode(arena):
    def episode(seed):
        env, done = TrainingEnv(arena), False
        seen = [env.reset(seed=seed)[0].tolist()]
        while not done:
            observation, reward, done, *_ = env.step(env.action_masks().argmax())
            assert observation in env.observation_space
            seen.append(reward)
        return seen

    assert episode(1) == episode(1) != episode(2)


@pytest.fixture
def small_arenas(monkeypatch):
    for arena in PASSES, SCHEDULE:
        small = replace(arena, evaluations=30, training_sets=("tasks-train-v0",), validation_stride=16)
        monkeypatch.setitem(ARENAS, arena.name, small)


@pytest.mark.usefixtures("small_arenas")
def test_the_leaderboards_states_replay_unless_they_are_altered(tmp_path, capsys):
    assert main(["leaderboard", "--split", "validation", "--out", str(tmp_path), "--seeds"]) == 0
    page = (tmp_path / "leaderboard.md").read_text()
    assert page.count("| Beam search |") == 2
    assert page.count("Grade") == 1

    path = tmp_path / "schedule-validation/o3.csv"
    assert main(["validate", str(path)]) == 0
    path.write_text(path.read_text().replace("register_allocation; ", ""))
    assert main(["validate", str(path)]) == 2
    assert "but its actions earn" in capsys.readouterr().err


def test_training_without_the_extra_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setattr("nestsmith.agents.__main__.find_spec", lambda _: None)
    assert main(["train", "passes"]) == 2
    assert "nestsmith[agents]" in capsys.readouterr().err


@needs_ppo
@pytest.mark.usefixtures("small_arenas")
@pytest.mark.parametrize(("arena", "other"), [("passes", "schedule"), ("schedule", "passes")])
def test_a_seed_gives_one_policy_which_plays_with_no_cost(arena, other, tmp_path, monkeypatch, capsys):
    from nestsmith.agents.ppo import Policy

    first, second = (tmp_path / folder / f"{arena}-5.pt" for folder in "ab")
    for path in first, second:
        assert main(["train", arena, "--seed", "5", "--steps", "1", "--out", str(path.parent)]) == 0
    assert first.read_bytes() == second.read_bytes()

    options = ["--split", "validation", "--out", str(tmp_path)]
    assert main(["evaluate", arena, str(first), *options]) == 0
    assert "| Policy, no search | 0 |" in capsys.readouterr().out
    second.write_text("no policy")
    for name, path in (other, first), (arena, second):
        assert main(["evaluate", name, str(path), *options]) == 2
        assert f"is not a policy for {name}" in capsys.readouterr().err

    policy = Policy(ARENAS[arena], first)
    monkeypatch.delattr(Episode, "cost")
    search.play(episode := Episode(ARENAS[arena], "matmul"), policy.sampler(seed=0))
    assert episode.env.validate().okay()
