"""A saved coder is a folder: the encoder and tokenizer as Hugging Face writes them, the head, and the codes."""

import json
import re
import tempfile
from itertools import count
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from bdlearn.industry.coder import Coder
from bdlearn.pretrained import quietly
from bdlearn.support import workspace
from bdlearn.support.errors import BdlearnError

FORMAT = 1
CODES, HEAD = "codes.json", "head.safetensors"


def models_folder() -> Path:
    return workspace.default() / "models"


def saved_names(models: Path) -> list[str]:
    """The coders in `models`, the newest first."""
    files = sorted(models.glob(f"*/{CODES}"), key=lambda file: -file.stat().st_mtime_ns)
    return [file.parent.name for file in files]


def place_for(name: str, models: Path, replace: bool = False) -> Path:
    """The folder that a coder called `name` may be saved as."""
    if not re.fullmatch(r"\w[\w-]{0,49}", name):
        raise BdlearnError("Name the model with up to 50 letters, digits, hyphens and underscores.")
    folder = models / name
    if folder.exists() and not (folder / CODES).is_file():
        raise BdlearnError(f"{folder} is there already, and is not a model. Choose another name.")
    if folder.exists() and not replace:
        raise BdlearnError(
            f"You have a model called {name} already. Choose another name, or ask to replace it."
        )
    return folder


def save_coder(coder: Coder, name: str, models: Path | None = None, *, replace: bool = False) -> Path:
    """Save where `bdlearn app industry` looks. A replaced model is kept as NAME-old-1, NAME-old-2 and so on."""
    folder = place_for(name, models or models_folder(), replace)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        # Written to one side first, so that a full disk leaves no half of a model.
        with tempfile.TemporaryDirectory(prefix=".saving-", dir=folder.parent) as scratch, quietly():
            new = Path(scratch) / name
            coder.encoder.save_pretrained(new)
            coder.tokenizer.save_pretrained(new)
            save_file(coder.head.state_dict(), new / HEAD)
            (new / CODES).write_text(json.dumps({"format": FORMAT, "titles": coder.titles}), encoding="utf-8")
            if folder.exists():
                spares = (folder.with_name(f"{name}-old-{number}") for number in count(1))
                folder.rename(next(spare for spare in spares if not spare.exists()))
            new.rename(folder)
    except (OSError, SafetensorError) as error:
        raise BdlearnError(f"Could not save the model in {folder}: {error}") from error
    return folder


def load_coder(folder: Path) -> Coder:
    try:
        record = json.loads((folder / CODES).read_text(encoding="utf-8"))
        if record["format"] > FORMAT:
            raise BdlearnError(f"{folder} was saved by a later bdlearn. Upgrade bdlearn to open it.")
        coder = Coder(folder, record["titles"])
        coder.head.load_state_dict(load_file(folder / HEAD))
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        raise BdlearnError(
            f"The model in {folder} is incomplete or damaged. Save it again. ({error})"
        ) from error
    return coder
