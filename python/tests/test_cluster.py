"""On real Ray, with real processes killed."""

import csv
import json
import random
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from tensorboard.backend.event_processing.event_multiplexer import EventMultiplexer

import ludo_rl
from ludo_rl.cluster import summary, sweep, sweep_file
from ludo_rl.cluster.runs import Run

FIXTURES = Path(__file__).parent / "fixtures"
SWEEP = """
seeds = [1, 2]
[settings]
games = 3000
width = 32
monitor_games = 0
[grid]
lambda = [0.3, 0.9]
[benchmark]
opponent = "medium"
games = 200
"""


def wait_until(holds):
    deadline = time.monotonic() + 90
    while not (found := holds()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def start(*words, **options):
    return subprocess.Popen([*map(str, words), "--json"], stdout=subprocess.PIPE, text=True, **options)


def finish(process, status=0):
    printed, _ = process.communicate(timeout=400)
    assert process.returncode == status
    return json.loads(printed)


def descendants(process):
    return psutil.Process(process.pid).children(recursive=True)


def busy_workers(process):
    """A task that is under way has started the threads that it plays on."""
    found = []
    for child in descendants(process):
        try:
            if "ray::_call" in child.cmdline()[0]:
                found.append(child)
        except (psutil.Error, IndexError):
            pass
    return found


def evaluators(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob("runs/*/*/evaluator.safetensors")}


@pytest.fixture(scope="module")
def local_run(tmp_path_factory):
    """The sweep on a local Ray, with what its processes were and listened on."""
    folder = tmp_path_factory.mktemp("sweep")
    (folder / "sweep.toml").write_text(SWEEP)
    driver = start("ludo-sweep", folder / "sweep.toml", "--out", folder / "out", "--cpus", 2)
    worker = wait_until(lambda: busy_workers(driver))[0]
    family = [psutil.Process(driver.pid), *descendants(driver)]
    owners = {process.pid for process in family}
    listening = {link.laddr.ip for link in psutil.net_connections() if link.status == "LISTEN" and link.pid in owners}
    commands = [" ".join(process.cmdline()) for process in family if process.is_running()]
    (raylet,) = (process for process in family if process.is_running() and process.name() == "raylet")
    usage = raylet.environ()["RAY_USAGE_STATS_ENABLED"]
    assert worker.is_running()
    return {"folder": folder, "result": finish(driver), "listening": listening, "commands": commands, "usage": usage}


@pytest.fixture(scope="module")
def cluster():
    script = Path(__file__).parent / "two_nodes.py"
    nodes = subprocess.Popen([sys.executable, script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    nodes.address = nodes.stdout.readline().strip()
    yield nodes
    nodes.communicate(timeout=120)


@pytest.mark.ray
def test_a_local_ray_keeps_to_this_machine(local_run):
    assert local_run["listening"] and local_run["listening"] <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"}
    assert not [command for command in local_run["commands"] if "dashboard/dashboard.py" in command]
    assert local_run["usage"] == "0"


@pytest.mark.ray
def test_a_sweep_gives_what_training_without_ray_gives(local_run, tmp_path):
    out = local_run["folder"] / "out"
    rates, adjusted = [], []
    for seed in (1, 2):
        run = ludo_rl.train(tmp_path / str(seed), games=3000, width=32, lambda_=0.9, seed=seed, monitor_games=0)
        played = ludo_rl.match(run["folder"] + "@1", "medium", 200, seed=1_000_003, luck_adjusted=True)
        rates.append(played["win_rate"])
        adjusted.append(played["luck_adjusted"]["win_rate"])
    rows = list(csv.DictReader((out / "summary.csv").read_text().splitlines()))
    assert [row["lambda"] for row in rows] == ["0.3", "0.9"]
    assert float(rows[1]["win_rate"]) == pytest.approx(sum(rates) / 2)
    assert float(rows[1]["adjusted"]) == pytest.approx(sum(adjusted) / 2)
    assert (out / "summary.png").read_bytes().startswith(b"\x89PNG")
    logs = EventMultiplexer().AddRunsFromDirectory(str(out)).Reload()
    assert [logs.Scalars(run, "train/loss")[-1].step for run in logs.Runs()] == [3000] * 4


@pytest.mark.ray
def test_a_sweep_outlives_a_worker_and_its_driver(local_run, cluster, tmp_path):
    command = ["ludo-sweep", local_run["folder"] / "sweep.toml", "--out", tmp_path, "--address", cluster.address]
    driver = start(*command)
    wait_until(lambda: busy_workers(cluster))[0].kill()
    wait_until(lambda: list(tmp_path.glob("runs/*/*/result.json")))
    driver.kill()
    driver.wait()
    done = {path: path.stat().st_mtime_ns for path in tmp_path.glob("runs/*/*/result.json")}
    result = finish(start(*command))
    assert (result["reused"], result["trained"]) == (len(done), 4 - len(done)) and len(done) < 4
    assert all(path.stat().st_mtime_ns == written for path, written in done.items())
    assert result["rows"] == local_run["result"]["rows"]
    assert evaluators(tmp_path) == evaluators(local_run["folder"] / "out") != {}


@pytest.mark.ray
def test_a_run_that_fails_is_reported_and_files_reach_the_workers(cluster, tmp_path):
    ludo_rl.load().export(tmp_path / "m@v2.safetensors")
    files = 'init = "m@v2.safetensors", teacher = "m@v2.safetensors"'
    settings = f"settings = {{games = 300, {files}, warm_up_steps = 0, monitor_games = 0}}"
    (tmp_path / "sweep.toml").write_text(f"{settings}\ngrid.learning_rate = [1e25, 1e-5]\nbenchmark.games = 200")
    result = finish(start("ludo-sweep", "sweep.toml", "--out", "out", "--address", cluster.address, cwd=tmp_path), 1)
    assert [(row["seeds"], row["failed"]) for row in result["rows"]] == [(0, 1), (1, 0)]
    assert "diverged" in "".join(result["failures"].values())
    assert result["rows"][1]["win_rate"] > 0.5


@pytest.mark.ray
def test_a_match_outlives_a_worker_a_node_and_its_driver_with_exact_counts(cluster, tmp_path):
    ludo_rl.load().export(tmp_path / "own.safetensors")
    agent, state = f"{tmp_path}/own.safetensors@2", tmp_path / "state.json"
    options = ["--games", 16_001, "--seed", 5, "--part-games", 700, "--state", state, "--address", cluster.address]
    command = ["ludo-cluster", "match", agent, "easy", *options]
    driver = start(*command)
    wait_until(lambda: busy_workers(cluster))[0].kill()
    wait_until(state.exists)
    driver.kill()
    driver.wait()
    driver = start(*command)
    wait_until(lambda: len(busy_workers(cluster)) == 2)
    print("lose the second node", file=cluster.stdin, flush=True)
    assert cluster.stdout.readline() == "replaced\n"
    report = finish(driver)
    assert 0 < report.pop("resumed_from_games") < 16_000
    assert report == ludo_rl.match(agent, "easy", 16_001, seed=5)


@pytest.mark.ray
def test_a_tournament_has_one_machines_counts(cluster, tmp_path):
    field, options = ["easy", "hard", "net@1"], ["--games", 900, "--players", 3, "--address", cluster.address]
    report = finish(start("ludo-cluster", "tournament", *field, *options, cwd=tmp_path))
    assert report == ludo_rl.tournament(field, 900, players=3)
    assert not list(tmp_path.iterdir())


@pytest.mark.ray
def test_a_luck_adjusted_match_has_one_machines_figures(cluster, tmp_path):
    judge = tmp_path / "judge.safetensors"
    ludo_rl.load("net-v1").export(judge)
    options = ["--games", 600, "--luck-adjusted", "--judge", judge, "--address", cluster.address]
    report = finish(start("ludo-cluster", "match", "hard", "easy", *options, cwd=tmp_path))
    assert report == ludo_rl.match("hard", "easy", 600, luck_adjusted=True, judge=judge) | {"resumed_from_games": 0}
    assert report["luck_adjusted"]["judge_version"] == ludo_rl.load(judge).version


def test_a_time_in_a_sweep_is_spent_on_the_threads_of_each_run(tmp_path):
    def resolved(threads):
        (tmp_path / "sweep.toml").write_text(f'threads = {threads}\nsettings.time = "10m"')
        return sweep_file.read(tmp_path / "sweep.toml").settings[0].resolved

    assert resolved(1)["seconds"] == resolved(32)["seconds"] == 600
    assert resolved(1)["batch_size"] < resolved(32)["batch_size"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("grid.lamda = [0.5]", 'did you mean "lambda"'),
        ("seed = [1]", 'did you mean "seeds"'),
        ("grid.lambda = [0.5, 7]", "lambda is 7"),
        ("grid.width = []", "one or more"),
        ("seeds = [1, 1]", "different values"),
        ("settings.width = 1\ngrid.width = [2]", "more than one"),
        ("settings.seed = 1", "seeds = "),
        ("random.lambda = {low = 0, high = 1}", "samples = N"),
        ("samples = 3\nrandom.lambda = {low = 0, high = 1, log = true}", "above 0"),
        ("samples = 1e12\nrandom.width = [1, 2]", "1,000,000,000,000 runs"),
        (
            "".join(f"grid.{key} = {list(range(1, 200))}\n" for key in ["width", "games", "batch_size"]),
            "7,880,599 runs",
        ),
        ('benchmark.opponent = "exprt"', 'did you mean "expert"'),
        ('settings.teacher = "gone.safetensors"', "no file or run folder"),
        ("format_version = 4", "upgrade"),
        ('format_version = "2"', "without quotation marks"),
        ('settings.data = "games.safetensors"', "cannot use data"),
    ],
)
def test_a_wrong_sweep_is_refused_before_anything_starts(text, cause, tmp_path):
    (tmp_path / "sweep.toml").write_text(text)
    with pytest.raises(ValueError, match=cause):
        sweep(tmp_path / "sweep.toml", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_random_search_repeats_and_keeps_to_its_ranges(tmp_path):
    text = "samples = 40\n[Random]\nlambda = {low = 0, high = 1}\nwidth = {low = 16, high = 512, log = True}"
    (tmp_path / "a.toml").write_text(text)
    (tmp_path / "b.toml").write_text(text, encoding="utf-16", newline="\r\n")
    first, second = ([one.varied for one in sweep_file.read(tmp_path / name).settings] for name in ("a.toml", "b.toml"))
    assert first == second and len({one["lambda"] for one in first}) > 30
    assert all(0 <= one["lambda"] <= 1 and one["width"] in range(16, 513) for one in first)


def test_the_interval_across_seeds_is_students_and_text_stays_text(tmp_path):
    reports = [{"win_rate": rate, "games": 10, "interval": [0, 1]} for rate in (0.5, 0.6, 0.7)]
    row = summary.row({"init": "=$x^$"}, "folder", [*reports, None])
    assert (row["low"], row["high"], row["failed"]) == pytest.approx((0.6 - 0.24841, 0.6 + 0.24841, 1), abs=1e-5)
    summary.write(tmp_path, [row], sweep_file.USUAL_BENCHMARK)
    assert (tmp_path / "summary.csv").read_text().splitlines()[1].startswith("'=$x^$,3,1,10,")


def stored_sweep(folder, version):
    """Returns the file of its one result."""
    shutil.copytree(FIXTURES / "sweep-v1", folder, dirs_exist_ok=True)
    (result,) = folder.glob("runs/*/*/result.json")
    if version == 2:
        shutil.copy(FIXTURES / "sweep-result-v2.json", result)
    return result


@pytest.mark.parametrize("version", [1, 2])
def test_a_sweeps_folder_of_each_version_is_reused(version, tmp_path):
    stored_sweep(tmp_path, version)
    result = sweep(tmp_path / "sweep.toml", tmp_path)
    assert (result["reused"], result["trained"], result["rows"][0]["games_a_seed"]) == (1, 0, 10)


def damaged(text, seed):
    """Cut, with two numbers swapped, with some lines reordered, or saved by a spreadsheet."""
    chance = random.Random(seed)
    parts = re.split(r"(\d+)", text)
    one, other = chance.sample(range(1, len(parts), 2), 2)
    parts[one], parts[other] = parts[other], parts[one]
    lines = text.splitlines(keepends=True)
    at = chance.randrange(len(lines))
    lines[at : at + 3] = reversed(lines[at : at + 3])
    spreadsheet = "\ufeff" + text.replace(",", chance.choice(",;\t")).replace("\n", "\r\n")
    return [text[: chance.randrange(len(text))], "".join(parts), "".join(lines), spreadsheet]


def test_a_damaged_result_is_reused_only_if_it_says_the_same(tmp_path):
    file = stored_sweep(tmp_path, 2)
    text = file.read_text()
    run = Run(file.parent, json.loads(text)["of"])
    found = []
    for seed in range(50):
        for changed in damaged(text, seed):
            file.write_text(changed)
            found.append(run.stored_match())
    assert all(report in (None, json.loads(text)["match"]) for report in found) and 0 < found.count(None) < len(found)


def test_a_damaged_state_of_a_match_gives_the_clean_counts_or_is_refused(tmp_path):
    clean = ludo_rl.match("hard", "easy", 40) | {"resumed_from_games": 40}
    for seed in range(25):
        for changed in damaged((FIXTURES / "cluster-match-v1.json").read_text(), seed):
            (tmp_path / "state.json").write_text(changed or "{")
            try:
                assert ludo_rl.cluster.match("hard", "easy", 40, state=tmp_path / "state.json") == clean
            except ValueError as refusal:
                assert "state.json" in str(refusal)


@pytest.mark.ray
def test_a_task_that_no_node_can_hold_is_refused(cluster, tmp_path):
    command = ["ludo-cluster", "match", "easy", "hard", "--threads", "2", "--address", cluster.address]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=100)
    assert ended.returncode == 2 and "threads" in ended.stderr


def test_a_matchs_state_of_version_1_opens_and_a_damaged_one_is_refused(tmp_path):
    text = (FIXTURES / "cluster-match-v1.json").read_text()
    (tmp_path / "state.json").write_text(text)
    report = ludo_rl.cluster.match("hard", "easy", 40, state=tmp_path / "state.json")
    assert report == ludo_rl.match("hard", "easy", 40) | {"resumed_from_games": 40}
    for changed, cause in [(text[:50], "not the saved state"), (text.replace('"rolls": ', '"rolls": 1'), "damaged")]:
        (tmp_path / "state.json").write_text(changed)
        with pytest.raises(ValueError, match=cause):
            ludo_rl.cluster.match("hard", "easy", 40, state=tmp_path / "state.json")
