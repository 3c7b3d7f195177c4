import importlib.util
import inspect
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import ludo_rl


def test_the_dies_formula_gives_its_test_vectors(root):
    page, formula = (root / "docs/die.md").read_text(), {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], formula)
    vectors = re.findall(r"\| (\d+) \| `(\d+)` \| \d \| (.*) \|", page)
    assert len(vectors) == 4
    for seed, rolls, starters in vectors:
        die = formula["rolls"](int(seed))
        assert "".join(str(next(die)) for _ in rolls) == rolls
        assert ", ".join(str(formula["starter"](int(seed), players)) for players in (2, 3, 4)) == starters


@pytest.mark.parametrize("pattern", ["README.md", "*/README.md", "docs/*.md", "checkpoints/*/README.md"])
def test_links_lead_somewhere(pattern, root):
    links = [
        (page, link) for page in root.glob(pattern) for link in re.findall(r"\]\((?!http)(.+?)\)", page.read_text())
    ]
    assert links
    for page, link in links:
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), f"{page}: {link}"
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings], (
                f"{page}: {link}"
            )


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


@pytest.mark.parametrize("with_torch", [False, True])
def test_the_python_on_the_page_extending_runs(with_torch, root, tmp_path, monkeypatch):
    if with_torch:
        pytest.importorskip("torch")
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks(root / "docs/extending.md", "python"):
        if with_torch or not re.search("torch|sb3", block):
            exec(block, names)
    assert ludo_rl.load("runs/distilled").players == 2
    assert ("network" in names) == with_torch


def run_script(script, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["bash", "-euc", script], cwd=folder, env=os.environ | {"PATH": path}, check=True)


def test_the_commands_on_the_page_extending_run(root, tmp_path):
    run_script("".join(block for block in blocks(root / "docs/extending.md", "sh") if "cargo" not in block), tmp_path)
    assert (tmp_path / "strength.svg").exists()


def test_the_researchers_first_page_runs(root, tmp_path, capsys):
    page = root / "docs/research.md"
    run_script(blocks(page, "sh")[0].replace("ludo train", "ludo train --games 50 --no-benchmark"), tmp_path)
    exec(blocks(page, "python")[0], {})
    low, high = json.loads(capsys.readouterr().out)
    assert 0.25 < low < high < 0.4


def test_the_page_on_your_own_game_gives_its_picture_and_an_opponent(root, tmp_path):
    """The browser's part is in web/tests/board.test.js."""
    page = root / "docs/own-game.md"
    (tmp_path / "family.toml").write_text(blocks(page, "toml")[0])
    script = "".join(block for block in blocks(page, "sh") if block.startswith("ludo"))
    run_script(script.replace("ludo train", "ludo train --games 50 --no-benchmark"), tmp_path)
    assert (tmp_path / "family.svg").read_text() == (root / "docs/family.svg").read_text()
    opponent = ludo_rl.load(tmp_path / "family.safetensors")
    assert (opponent.players, opponent.rules["safe_squares"]) == (5, [0, 5])


def signature(name, function):
    """Without types, `self` or `cls`."""
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name not in ("self", "cls")
    ]
    return f"{name}{inspect.Signature(parameters)}".replace("'", '"')


def public_signatures(module, names):
    for name in names:
        member = getattr(module, name)
        if inspect.isfunction(member) or (inspect.isclass(member) and name not in ("Evaluator", "Weights")):
            yield signature(name, member)
        for method in vars(member) if inspect.isclass(member) else ():
            if not method.startswith("_") and inspect.isroutine(getattr(member, method, None)):
                yield signature(f".{method}", getattr(member, method))


def test_the_reference_gives_every_public_signature(root):
    page = " ".join((root / "docs/python-reference.md").read_text().split())
    wanted = [*ludo_rl.__all__, *public_signatures(ludo_rl, set(ludo_rl.__all__) - {"env"})]
    if importlib.util.find_spec("ray"):
        cluster = importlib.import_module("ludo_rl.cluster")
        wanted += public_signatures(cluster, cluster.__all__)
    if importlib.util.find_spec("torch"):
        wanted += public_signatures(ludo_rl.torch, ["Network"])
    assert len(wanted) > 80
    assert [text for text in wanted if text not in page] == []
