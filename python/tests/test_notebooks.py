from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))


def plots(notebook):
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
    return sum("image/png" in output.get("data", {}) for output in outputs)


@pytest.mark.parametrize(
    "path", [pytest.param(path, id=path.stem, marks=[pytest.mark.ray] * ("sweep" in path.stem)) for path in NOTEBOOKS]
)
def test_a_notebook_is_stored_with_its_plots_and_runs_at_a_small_size(path, tmp_path, monkeypatch):
    monkeypatch.setenv("LUDO_SMALL", "1")
    notebook = nbformat.read(path, as_version=4)
    stored = plots(notebook)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    assert plots(notebook) == stored > 0
