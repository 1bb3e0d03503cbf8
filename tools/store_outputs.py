"""Run lessons afresh and store their outputs: `python tools/store_outputs.py notebooks/07*.ipynb`."""

import sys
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from bdlearn.checking.sheets.handout import KERNEL

WIDGET = "application/vnd.jupyter.widget-view+json"


def store_outputs(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    resources = {"metadata": {"path": str(path.parent)}}
    client = NotebookClient(
        notebook, resources=resources, timeout=1200, record_timing=False, coalesce_streams=True
    )
    client.comm_open_handlers.clear()  # widgets' output is not stored, so there is no need to play their front end
    client.execute()
    notebook.metadata = nbformat.from_dict({"kernelspec": KERNEL, "language_info": {"name": "python"}})
    for cell in notebook.cells:
        if any(WIDGET in output.get("data", {}) for output in cell.get("outputs", [])):
            # A widget is dead without its kernel, so the cell is stored as not yet run.
            cell.outputs, cell.execution_count = [], None
            cell.metadata.tags = sorted({*cell.metadata.get("tags", []), "widget"})
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        started = time.perf_counter()
        store_outputs(Path(name))
        print(f"{name}: {time.perf_counter() - started:.0f} s")
