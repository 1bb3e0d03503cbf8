"""Print a notebook as plain text, for git's diffs: `git config diff.notebook.textconv "python tools/as_text.py"`."""

import hashlib
import sys
from collections.abc import Iterator
from pathlib import Path
from textwrap import indent

from bdlearn.support.notebooks import joined, read_cells


def lines(notebook: bytes) -> Iterator[str]:
    """Sources, tags and outputs, without the ids and counters that change when nothing else has."""
    for cell in read_cells(notebook):
        yield " ".join(["\n# %%", cell.type, *cell.tags])
        yield cell.source
        for output in cell.outputs:
            data = output.get("data", {})
            if "image/png" in data:
                yield f"> figure {hashlib.sha256(joined(data['image/png']).encode()).hexdigest()[:8]}"
            if text := joined(output.get("text") or data.get("text/plain") or output.get("evalue")):
                yield indent(text.rstrip(), "> ")


if __name__ == "__main__":
    sys.stdout.buffer.write("\n".join([*lines(Path(sys.argv[1]).read_bytes()), ""]).encode())
