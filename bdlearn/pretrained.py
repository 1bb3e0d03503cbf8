"""Load a pre-trained model and its tokenizer, from Hugging Face by name or from a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import huggingface_hub.utils as hub
import torch
import transformers

from bdlearn.support.errors import BdlearnError


def best_device() -> torch.device:
    """The GPU if PyTorch can use one, or else the processor."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


@contextmanager
def quietly() -> Iterator[None]:
    """Hold back Hugging Face's progress bars and load reports. Errors still get through."""
    logs = [transformers.logging, hub.logging]
    levels, had_bars = [log.get_verbosity() for log in logs], transformers.logging.is_progress_bar_enabled()
    for log in logs:
        log.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    finally:
        for log, level in zip(logs, levels, strict=True):
            log.set_verbosity(level)
        if had_bars:
            transformers.logging.enable_progress_bar()


def load_pretrained(source: str | Path, kind: Any = None, **settings: Any) -> tuple[Any, Any]:
    """The tokenizer and the model, the latter in evaluation mode on `best_device()`.

    `kind` is a class such as `AutoModelForSequenceClassification`; the default is the bare encoder. `settings`, such
    as `num_labels`, go to its `from_pretrained`. Only safetensors weights are read, since a pickle can run code.
    """
    is_folder = isinstance(source, Path) or Path(source).is_absolute() or Path(source).is_dir()
    if is_folder and not Path(source).is_dir():
        raise BdlearnError(f"There is no folder {source} to load a model from.")
    with quietly():
        try:
            model = (kind or transformers.AutoModel).from_pretrained(
                source, use_safetensors=True, trust_remote_code=False, **settings
            )
            tokenizer = transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
        except Exception as error:  # the hub, its HTTP client and each file format raise their own kinds
            advice = (
                f"The folder {source} holds no usable model. It needs config.json, model.safetensors and the "
                "tokenizer's files, as `save_pretrained` writes them."
                if is_folder
                else f"Could not download the model {source!r} from Hugging Face. Check the name and your "
                "connection, and that HF_HUB_OFFLINE is not set. Or fetch it on another computer and give "
                "its folder in place of the name."
            )
            reason = str(error).strip().partition("\n")[0]
            raise BdlearnError(f"{advice}\n\nThe library said: {reason}") from error
    # Without its files a tokenizer still loads, and then reads every word as unknown.
    if len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise BdlearnError(f"{source} has a model but no vocabulary. Save its tokenizer in the same place.")
    return tokenizer, model.to(best_device()).eval()
