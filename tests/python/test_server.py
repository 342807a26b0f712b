"""The OpenEnv server, through the official clients."""

import asyncio
import json
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import requests
from openenv.core.generic_client import GenericEnvClient
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import nestsmith
from nestsmith.serve import PassAction, PassOrderClient
from nestsmith.serve.session import PassOrderSession
from nestsmith.tasks import STOP, TaskEnv, list_task_kernels

KERNEL = next(kernel.name for kernel in list_task_kernels() if 1 in kernel.task_ids)


def socket_url(server):
    return server.replace("http", "ws") + "/ws"


def test_the_official_validator_passes(server):
    command = [Path(sys.executable).with_name("openenv"), "validate", "--json", "--url", server]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert json.loads(result.stdout)["passed"]


def test_several_whole_episodes_at_once(server):
    async def play(client, passes):
        result = await client.reset(task_id=1, kernel=KERNEL)
        rewards = []
        for pass_id in passes:
            assert not result.done
            result = await client.step({"pass_id": pass_id})
            rewards.append(result.reward)
        state = await client.state()
        assert result.done
        assert 0 <= result.observation["grader_score"] <= 1
        assert result.observation["passes_applied"] == [pass_id for pass_id in passes if pass_id != STOP]
        assert (state["actions"], state["episode_reward"]) == (passes, pytest.approx(sum(rewards)))

    async def play_all():
        async with (
            GenericEnvClient(server) as a,
            GenericEnvClient(server) as b,
            GenericEnvClient(server) as c,
        ):
            await asyncio.gather(play(a, [*range(10)]), play(b, [*range(14, 4, -1)]), play(c, [13, 4, STOP]))

    asyncio.run(play_all())


def test_the_typed_client_sees_what_the_library_does(server):
    local = TaskEnv()
    with PassOrderClient(server).sync() as client:
        first = client.reset(seed=5, task_id=2, episode_id="mine").observation
        expected = local.reset(2, seed=5)
        assert (first.kernel_name, first.synergy_state) == (expected.kernel_name, expected.synergy_state)
        client.step(PassAction(pass_id=10))
        local.step(10)
        assert client.step(PassAction(pass_id=10)).reward == pytest.approx(-0.3)
        state = client.state()
        assert (state.episode_id, state.step_count, nestsmith.parse(state.kernel)) == (
            "mine",
            2,
            local.kernel,
        )
        assert client.reset(synergy=False).observation.synergy_state == []


def test_a_step_may_come_first(server):
    with GenericEnvClient(server).sync() as client:
        over_socket = client.step({"pass_id": 10, "task_id": 1}).observation
    over_http = requests.post(f"{server}/step", json={"action": {"pass_id": 10, "task_id": 1}}).json()[
        "observation"
    ]
    for seen in (over_socket, over_http):
        assert (seen["task_id"], seen["step_count"], seen["passes_applied"]) == (1, 1, [10])


def test_bad_requests_leave_the_episode_as_it_was(server, tmp_path):
    path = tmp_path / "mine.nest"
    path.write_text(str(nestsmith.load("dot")))
    with GenericEnvClient(server).sync() as client:
        client.reset(task_id=1, kernel=KERNEL)
        client.step({"pass_id": 10})
        before = client.state()
        for action in (
            {},
            {"pass_id": 16},
            {"pass_id": 1.5},
            {"pass_id": 0, "task_id": 2},
            {"pass_id": 0, "x": 1},
        ):
            with pytest.raises(RuntimeError, match="Server error"):
                client.step(action)
        bad_resets = [{"task_id": 4}, {"seed": "x"}, {"seed": 2**64}, {"benchmark": str(path)}]
        for arguments in [*bad_resets, {"kernel": str(path)}, {"kernel": path.as_uri()}]:
            with pytest.raises(RuntimeError, match=str(*arguments)):
                client.reset(**arguments)
            assert requests.post(f"{server}/reset", json=arguments).status_code == 422
        assert client.state() == before
        assert client.step({"pass_id": STOP}).done
        with pytest.raises(RuntimeError, match="reset"):
            client.step({"pass_id": 0})
        assert client.reset().observation["step_count"] == 0


def test_the_limit_holds_and_slots_are_freed(server):
    def answer(socket):
        socket.send('{"type": "state"}')
        return json.loads(socket.recv())["type"]

    with ExitStack() as stack:
        sockets = [stack.enter_context(connect(socket_url(server))) for _ in range(4)]
        assert [answer(socket) for socket in sockets] == ["state"] * 4
        with connect(socket_url(server)) as refused:
            assert json.loads(refused.recv())["data"]["code"] == "CAPACITY_REACHED"
        sockets[0].send('{"type": "close"}')
        assert list(sockets[0]) == []
        with connect(socket_url(server)) as admitted:
            assert answer(admitted) == "state"


def test_a_session_whose_slot_was_freed_plays_no_more():
    session = PassOrderSession("modelled")
    session.reset()
    session.close()
    with pytest.raises(nestsmith.Error, match="connect again"):
        session.step(PassAction(pass_id=0))


def test_pages_of_other_sites_and_large_requests_are_refused(server):
    def status(**arguments):
        return requests.post(f"{server}/mcp", **{"json": {}, **arguments}).status_code

    assert status(headers={"Origin": server}) == 200
    assert status(headers={"Origin": "http://other.invalid"}) == 403
    assert status(headers={"Origin": "http://other.invalid", "Host": "other.invalid"}) == 400
    assert requests.post(f"{server}/reset", json={"episode_id": "x" * 100_000}).status_code == 413
    with pytest.raises(InvalidStatus, match="403"):
        connect(socket_url(server), origin="http://other.invalid")
