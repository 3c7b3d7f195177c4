import copy
import json
import pickle
import subprocess
import sys
from itertools import pairwise

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv
from pettingzoo.test import api_test, render_test, seed_test

import ludo_rl
from ludo_rl import Env, Position, VectorEnv

QUICK = {"pieces": 2}
each_player_count = pytest.mark.parametrize("players", [2, 3, 4])
each_mode = pytest.mark.parametrize("mode", list(AutoresetMode))


def last_legal(masks):
    return 3 - masks[..., ::-1].argmax(axis=-1)


def run(envs, steps):
    return [envs.step(last_legal(envs.action_masks())) for _ in range(steps)]


@each_player_count
@pytest.mark.parametrize("skip_forced", [True, False])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_pettingzoo_accepts_it(players, skip_forced):
    def make(**options):
        return ludo_rl.env(players, skip_forced=skip_forced, **options)

    api_test(make(), num_cycles=1000)
    seed_test(make, num_cycles=300)
    render_test(make)


@each_player_count
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"observation": "network", "rules": "stars"},
        {"skip_forced": False},
        {"observation": "moves", "mask_in_observation": True, "illegal_action": "random"},
    ],
)
@pytest.mark.filterwarnings("error")
def test_gymnasium_accepts_it(players, options):
    check_env(gymnasium.make("Ludo-v0", players=players, opponent="easy", **options).unwrapped)


def test_make_vec_gives_the_native_environment():
    envs = gymnasium.make_vec("Ludo-v0", 3, opponent="hard", max_episode_steps=2)
    assert isinstance(envs, VectorEnv)
    envs.reset(seed=0)
    assert [step[3].all() for step in run(envs, 2)] == [False, True]


@each_player_count
def test_a_waiting_or_beaten_agent_sees_its_own_pieces_first(players):
    env = ludo_rl.env(players)
    env.reset(seed=1)
    for agent in env.agent_iter():
        for seat, observer in enumerate(env.possible_agents):
            assert env.observe(observer)["observation"][:4].tolist() == env.position().pieces[seat]
        env.step(None if env.terminations[agent] else env.action_space(agent).sample())


def test_a_reset_option_is_used_or_refused():
    for env in (VectorEnv(2), Env(), ludo_rl.env()):
        with pytest.raises(ValueError, match="no option 'postion'"):
            env.reset(options={"postion": Position([[0, 1, 2, 3], [-1] * 4])})


def test_a_copy_of_an_action_space_holds_no_games():
    envs = VectorEnv(4096)
    envs.reset(seed=0)
    plain = gymnasium.spaces.MultiDiscrete([4] * 4096)
    assert len(pickle.dumps(envs.action_space)) < len(pickle.dumps(plain)) + 1000
    env = Env(rules=QUICK)
    env.reset(seed=0)
    space = copy.deepcopy(env.action_space)
    assert {space.sample() for _ in range(200)} == {0, 1, 2, 3}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps an address space")
def test_too_many_games_for_the_memory_are_a_memory_error():
    script = """
import resource, ludo_rl
resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
try:
    ludo_rl.VectorEnv(3_000_000, players=4, opponent=None, observation="network").reset(seed=0)
except MemoryError:
    print("raised")
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "raised\n"


@each_player_count
def test_every_seat_collects_its_reward_and_only_the_mover_has_a_mask(players):
    env = ludo_rl.env(players, {"pieces": 2, "play_on": True})
    env.reset(seed=3)
    rewards = {}
    for agent in env.agent_iter():
        observation, rewards[agent], terminated, _, _ = env.last()
        assert observation["action_mask"].dtype == np.int8
        assert terminated or [other for other in env.agents if env.observe(other)["action_mask"].any()] == [agent]
        env.step(None if terminated else env.action_space(agent).sample(observation["action_mask"]))
    assert sorted(rewards.values()) == pytest.approx(np.linspace(-1, 1, players))


def test_it_plays_the_engines_dice_and_shows_the_board_from_the_mover(ludo):
    requests = [{"op": "start", "players": 3, "seed": 8}] + [{"op": "roll", "seed": 8, "number": n} for n in range(200)]
    start, *rolls = map(json.loads, ludo("engine", input="\n".join(map(json.dumps, requests))).splitlines())
    position, env = Position(**start["position"]), Env(3, opponent=None, skip_forced=False)
    observation, info = env.reset(seed=8)
    for roll in (answer["roll"] for answer in rolls):
        corners = np.roll([*position.pieces, [56] * 4], -position.turn, axis=0)
        assert (observation.tolist(), info["turn"]) == ([*corners.flat, roll, 0], position.turn)
        piece = max(position.movable(roll), default=None)
        position = position.play(roll, piece)
        observation, _, _, _, info = env.step(-7 if piece is None else piece)


@pytest.mark.parametrize("opponent", [None, "medium"])
@pytest.mark.parametrize("skip_forced", [True, False])
def test_the_mask_belongs_to_the_new_roll(opponent, skip_forced):
    envs = VectorEnv(5, 4, "stars", opponent, skip_forced, autoreset_mode="SameStep")
    envs.reset(seed=0)
    choices = set()
    for _ in range(300):
        observations, _, _, _, info = envs.step(envs.action_space.sample())
        assert observations in envs.observation_space
        for game, mask in enumerate(envs.action_masks()):
            position = envs.position(game)
            assert np.flatnonzero(mask).tolist() == position.movable(observations[game, -2])
            assert info["action_mask"][game].tolist() == mask.tolist()
            choices.add(len({position.pieces[position.turn][piece] for piece in np.flatnonzero(mask)}))
    assert min(choices) == (2 if skip_forced else 0)


def test_network_observations_are_the_networks_inputs_and_the_roll():
    envs = VectorEnv(20, 3, "stars", observation="network")
    envs.reset(seed=0)
    observations = run(envs, 30)[-1][0]
    assert np.array_equal(observations[:, :-6], ludo_rl.network_inputs(*envs.positions(), rules="stars"))
    assert np.array_equal(observations[:, -6:].argmax(axis=1) + 1, envs.rolls())
    assert observations in envs.observation_space


@each_mode
@pytest.mark.parametrize(
    "options",
    [
        {"opponent": "easy"},
        {"opponent": "hard", "players": 3, "skip_forced": False, "max_steps": 60},
        {"opponent": None, "players": 4, "observation": "network"},
        {"opponent": None, "skip_forced": False},
        {"opponent": {"easy": 2, "hard": 1}, "players": 3, "observation": "moves", "mask_in_observation": True},
    ],
)
def test_it_agrees_step_for_step_with_sync_vector_env(mode, options):
    ours = VectorEnv(7, rules=QUICK, autoreset_mode=mode, **options)
    theirs = SyncVectorEnv([lambda: Env(rules=QUICK, **options)] * 7, autoreset_mode=mode)
    assert ours.metadata["autoreset_mode"] == mode
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    assert data_equivalence(ours.reset(seed=11), theirs.reset(seed=11), exact=True)
    episodes = 0
    for _ in range(400):
        actions = ours.action_space.sample()
        found, expected = ours.step(actions), theirs.step(actions)
        if "final_info" in found[4]:
            # Gymnasium's own gives the new game's zeros here; ours keeps the rewards where they always are.
            expected[4]["rewards"] += expected[4]["final_info"]["rewards"]
        assert data_equivalence(found, expected, exact=True)
        ended = found[2] | found[3]
        episodes += ended.sum()
        if mode == AutoresetMode.DISABLED and ended.any():
            again = [envs.reset(options={"reset_mask": ended}) for envs in (ours, theirs)]
            assert data_equivalence(again[0][0], again[1][0], exact=True)
    assert episodes > 14


@pytest.mark.parametrize("opponent", [None, "medium"])
def test_the_final_observation_survives_and_nothing_leaks_into_the_next_game(opponent):
    envs = VectorEnv(64, 3, QUICK, opponent, autoreset_mode="SameStep")
    envs.reset(seed=2)
    steps = run(envs, 200)
    ends = 0
    for observations, reward, ended, _, info in steps:
        assert not info["rewards"][~ended].any() and not reward[~ended].any()
        for game in np.flatnonzero(ended):
            ends += 1
            # It is the learner's own view, whoever won.
            assert (info["final_obs"][game][:4].tolist() == [56] * 4) == (reward[game] == 1)
            assert observations[game][:4].tolist() != [56] * 4
            assert sorted(info["rewards"][game]) == [-0.5, -0.5, 1]
            assert info["rewards"][game][info["final_info"]["turn"][game]] == 1
    assert ends > 100
    # A reset that leaked would end nearly every next game at once.
    assert sum((step[2] & following[2]).sum() for step, following in pairwise(steps)) < ends / 20
    assert {-0.5, 0.0, 1.0} == set(np.concatenate([step[1] for step in steps]))


def test_the_step_after_an_end_only_resets():
    envs = VectorEnv(32, rules=QUICK)
    envs.reset(seed=2)
    ended = np.zeros(32, dtype=bool)
    for _ in range(100):
        assert not envs.action_masks()[ended].any()
        _, reward, now_ended, _, info = envs.step(np.where(ended, 99, last_legal(envs.action_masks())))
        assert not (now_ended[ended].any() or reward[ended].any() or info["rewards"][ended].any())
        ended = now_ended


def test_the_learner_wins_as_often_as_in_a_match():
    envs = VectorEnv(500, opponent="medium", skip_forced=False)
    envs.reset(seed=0)
    rewards = np.concatenate([envs.step(envs.action_masks().argmax(axis=1))[1] for _ in range(3000)])
    expected = ludo_rl.match("beginner", "medium", 20_000)["win_rate"]
    assert np.mean(rewards[rewards != 0] > 0) == pytest.approx(expected, abs=0.02)


def test_a_seed_repeats_exactly_on_any_threads_and_each_game_has_its_own_stream():
    def course(seed, threads):
        envs = VectorEnv(300, opponent="easy", threads=threads)
        envs.reset(seed=seed)
        return np.stack([step[0] for step in run(envs, 90)], axis=1)

    first = course(5, 1)
    assert np.array_equal(first, course(5, 3))
    assert np.array_equal(first, course(list(range(5, 305)), 1))
    assert len(np.unique(first.reshape(300, -1), axis=0)) == 300


def test_reset_mask_leaves_the_other_games_alone():
    envs = VectorEnv(4, autoreset_mode="Disabled", max_steps=10)
    envs.reset(seed=0)
    before = run(envs, 10)[-1][0]
    with pytest.raises(ValueError, match="game 0 has ended"):
        run(envs, 1)
    chosen = np.array([True, False, True, False])
    after, _ = envs.reset(seed=50, options={"reset_mask": chosen})
    assert np.array_equal(after, np.where(chosen[:, None], VectorEnv(4).reset(seed=50)[0], before))
    with pytest.raises(ValueError, match="reset_mask"):
        envs.reset(options={"reset_mask": [1, 0]})


@each_mode
def test_returned_arrays_are_the_callers_own(mode):
    envs, twin = (VectorEnv(50, rules=QUICK, autoreset_mode=mode) for _ in range(2))
    kept = [envs.reset(seed=0), envs.action_masks(), envs.step(envs.action_space.sample())]
    copies = copy.deepcopy(kept)
    envs.reset(seed=1)
    run(envs, 1)
    assert data_equivalence(kept, copies, exact=True)
    envs.reset(seed=1)[0].fill(0)
    envs.action_masks().fill(False)
    twin.reset(seed=1)
    assert data_equivalence(run(envs, 1), run(twin, 1), exact=True)


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_made_mid_game_goes_on_identically(clone):
    envs = VectorEnv(40, 3, {"pieces": 2, "play_on": True}, "easy", max_steps=25)
    single, aec = Env(opponent="net@1"), ludo_rl.env(4)

    def take_turns(env):
        for _ in range(20):
            env.step(last_legal(env.last()[0]["action_mask"]))
        return env.last()

    for env, play in [(envs, lambda env: run(env, 25)), (single, lambda env: run(env, 8)), (aec, take_turns)]:
        env.reset(seed=4)
        play(env)
        twin = clone(env)
        assert data_equivalence(play(env), play(twin), exact=True)


@pytest.mark.skipif(np.__version__ == "1.26.0", reason="the sample has arrays of NumPy 2, which 1.26.1 first reads")
def test_a_pickle_of_version_1_goes_on(root):
    stored = pickle.loads((root / "python/tests/fixtures/environment-v1.pickle").read_bytes())
    envs = VectorEnv(2, opponent="easy")
    envs.reset(seed=1)
    run(envs, 20)
    assert data_equivalence(run(stored, 80), run(envs, 80), exact=True)


@pytest.mark.skipif(np.__version__ == "1.26.0", reason="as above")
def test_a_pickle_of_version_2_goes_on(root):
    stored = pickle.loads((root / "python/tests/fixtures/environment-v2.pickle").read_bytes())
    envs = VectorEnv(2, opponent={"easy": 1, "hard": 2}, observation="moves", mask_in_observation=True)
    envs.reset(seed=1)
    run(envs, 20)
    assert data_equivalence(run(stored, 80), run(envs, 80), exact=True)


@pytest.mark.skipif(np.__version__ == "1.26.0", reason="as above")
def test_a_pickle_of_version_3_goes_on(root):
    stored = pickle.loads((root / "python/tests/fixtures/environment-v3.pickle").read_bytes())
    envs = VectorEnv(2, rules="german", opponent=["easy", "hard"])
    envs.reset(seed=1)
    run(envs, 20)
    envs.reseed(5)
    assert data_equivalence(run(stored, 80), run(envs, 80), exact=True)


def test_the_spaces_of_a_pickle_from_before_the_tries_were_observed_gain_their_column(monkeypatch):
    envs = VectorEnv(2, rules="german")
    wanted, envs.observation_space = envs.observation_space, VectorEnv(2).observation_space
    with monkeypatch.context() as older:
        older.setattr("ludo_rl._games.PICKLE_VERSION", 2)
        stored = pickle.dumps(envs)
    assert pickle.loads(stored).observation_space == wanted


def test_a_step_limit_truncates_and_nobody_wins():
    envs, aec = VectorEnv(3, max_steps=5), ludo_rl.env(max_steps=1)
    envs.reset(seed=0)
    steps = run(envs, 6)
    assert [step[3].all() for step in steps] == [False] * 4 + [True, False]
    assert not any(step[1].any() or step[2].any() for step in steps)
    aec.reset(seed=0)
    aec.step(last_legal(aec.last()[0]["action_mask"]))
    assert aec.last()[1:4] == (0, False, True)


def test_a_wrong_action_is_a_value_error_and_changes_nothing():
    envs = VectorEnv(6, rules=QUICK)
    envs.reset(seed=0)
    before = pickle.dumps(envs)
    for actions, cause in [
        ([0] * 5, r"shape \(6,\), not \(5,\)"),
        (np.zeros((6, 1), int), "shape"),
        (np.zeros(6), "integers, not of dtype float64"),
        (np.zeros(6, bool), "integers"),
        (None, "integers"),
        ([0, 0, 0, 0, 3, 0], r"game 4: piece 3 cannot move with a \d; the pieces that can are \[0, 1\]"),
        ([0, 0, -1, 0, 0, 0], "game 2: -1"),
        ([0, 256, 0, 0, 0, 0], "game 1: piece 256"),
        (np.full(6, 2**64 - 1, np.uint64), "game 0"),
    ]:
        with pytest.raises(ValueError, match=cause):
            envs.step(actions)
        assert pickle.dumps(envs) == before


def test_any_integers_will_do():
    def step(actions):
        envs = VectorEnv(3)
        envs.reset(seed=0)
        return envs.step(actions)

    expected = step([0, 1, 2])
    typed = [np.arange(3, dtype=dtype) for dtype in ("i1", "u1", ">i2", "u4", "u8")]
    for actions in [*typed, (0, 1, 2), np.array([2, 9, 1, 9, 0])[::-2]]:
        assert data_equivalence(step(actions), expected, exact=True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"num_envs": 0}, "num_envs"),
        ({"num_envs": 10**12}, "num_envs"),
        ({"players": 7}, "players"),
        ({"rules": "starz"}, 'did you mean "stars"'),
        ({"rules": {"block": "none"}}, 'did you mean "blocks"'),
        ({"rules": {"pieces": 1}}, "turn skip_forced off"),
        ({"opponent": "exprt"}, 'did you mean "expert"'),
        ({"opponent": []}, "a pool has 1 to"),
        ({"opponent": {"easy": 0}}, "a weight is above 0"),
        ({"illegal_action": "skip"}, "illegal_action is one of"),
        ({"observation": "pixels"}, "observation"),
        ({"render_mode": "window"}, "render_mode"),
    ],
)
def test_wrong_arguments_name_their_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        VectorEnv(**{"num_envs": 2, **options})


def test_it_works_in_forked_processes_after_threads_have_run():
    envs = VectorEnv(200, opponent="hard", threads=2)
    forked = AsyncVectorEnv([lambda: Env(opponent="hard")] * 2, context="fork")
    assert np.array_equal(forked.reset(seed=0)[0], envs.reset(seed=0)[0][:2])
    forked.close()
