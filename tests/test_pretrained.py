import os
import subprocess
import sys

import pytest
import torch
import transformers
from transformers import AutoModelForSequenceClassification

from bdlearn.pretrained import best_device, load_pretrained
from bdlearn.support.errors import BdlearnError

TINY = "google/bert_uncased_L-2_H-128_A-2"


@pytest.fixture
def folder(tmp_path):
    for part in load_pretrained(TINY):
        part.save_pretrained(tmp_path)
    return tmp_path


def test_loading_by_name_is_silent_even_with_a_new_head(capfd):
    level = transformers.logging.get_verbosity()
    tokenizer, model = load_pretrained(TINY, AutoModelForSequenceClassification, num_labels=7)
    assert model(**tokenizer("a bank", return_tensors="pt").to(model.device)).logits.shape == (1, 7)
    assert not model.training and model.device.type == best_device().type
    assert capfd.readouterr() == ("", "")
    assert transformers.logging.get_verbosity() == level


def test_a_folder_gives_the_same_model(folder):
    (tokenizer, model), (named_tokenizer, named) = load_pretrained(str(folder)), load_pretrained(TINY)
    assert tokenizer.tokenize("Reinsurance") == named_tokenizer.tokenize("Reinsurance")
    torch.testing.assert_close(model.state_dict(), named.state_dict())


@pytest.mark.parametrize("form", [str, lambda path: path])
def test_a_missing_folder_is_named(tmp_path, form):
    with pytest.raises(BdlearnError, match="no folder .*absent"):
        load_pretrained(form(tmp_path / "absent"))


def test_damaged_weights_are_refused(folder):
    (folder / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(BdlearnError, match="holds no usable model"):
        load_pretrained(folder)


def test_pickled_weights_are_not_read(folder):
    torch.save(load_pretrained(folder)[1].state_dict(), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    with pytest.raises(BdlearnError, match="model.safetensors"):
        load_pretrained(folder)


def test_a_model_without_its_tokenizer_is_refused(tmp_path):
    load_pretrained(TINY)[1].save_pretrained(tmp_path)
    with pytest.raises(BdlearnError, match="tokenizer"):
        load_pretrained(tmp_path)


def test_a_failed_download_says_what_to_do(tmp_path):
    # The hub reads its settings on import, so this takes a new process.
    code = f"from bdlearn.pretrained import load_pretrained; load_pretrained({TINY!r})"
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    run = subprocess.run([sys.executable, "-c", code], env=offline, capture_output=True, text=True)
    assert f"BdlearnError: Could not download the model {TINY!r}" in run.stderr
    assert "give its folder" in run.stderr
