import json
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

FOLDER = Path(__file__).resolve().parents[2] / "notebooks"


def add_warmth(home):
    """The stand-in's notes quote the book, and name a pair too seldom for an attitude."""
    path = home / "profiles" / "sample" / "tabitha-wren.json"
    profile = json.loads(path.read_bytes())
    for snapshot in profile["snapshots"]:
        snapshot["relationships"][0]["warmth"] = 0.5
    path.write_text(json.dumps(profile), encoding="utf-8")


@pytest.mark.parametrize("name", ["tables.ipynb", "arc.ipynb"])
def test_a_notebook_is_clean_runs_and_plots(sample, name, monkeypatch, tmp_path):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setenv("MPLBACKEND", "Agg")  # as on many servers, and once Streamlit is imported
    add_warmth(sample)
    notebook = nbformat.read(FOLDER / name, as_version=4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)
    NotebookClient(notebook, startup_timeout=600, resources={"metadata": {"path": FOLDER}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) >= 3
