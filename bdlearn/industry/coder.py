"""A BERT-like encoder with one linear layer on top, which ranks the codes for a description."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from threading import Lock
from typing import Self

import numpy as np
import pandas as pd
import torch
from sklearn.linear_model import LogisticRegression

from bdlearn.industry.descriptions import clean_description
from bdlearn.pretrained import load_pretrained

MAX_TOKENS = 64  # enough for a catalogue's wording, and quick to train on
LONGEST = 512  # tokens of a user's description
BATCH = 64
LOADING = Lock()  # while it loads a model, Hugging Face swaps some of PyTorch's functions for every thread


class Coder(torch.nn.Module):
    """`source` is a model's name or folder. `titles` maps each code to its title, in the order of the scores."""

    def __init__(self, source: str | Path, titles: Mapping[str, str] | pd.Series) -> None:
        super().__init__()
        self.titles = dict(titles)
        with LOADING:
            self.tokenizer, self.encoder = load_pretrained(source)
            width = self.encoder.config.hidden_size
            self.head = torch.nn.Linear(width, len(titles), device=self.encoder.device)
        positions = getattr(self.encoder.config, "max_position_embeddings", LONGEST)
        self.longest = min(LONGEST, self.tokenizer.model_max_length, positions)
        self.eval()

    def encode(self, texts: Sequence[str], max_tokens: int = MAX_TOKENS) -> torch.Tensor:
        """One vector of length 1 for each text: the mean over its tokens, with the padding left out."""
        tokens = self.tokenizer(
            list(texts), padding=True, truncation=True, max_length=max_tokens, return_tensors="pt"
        ).to(self.encoder.device)
        states = self.encoder(**tokens).last_hidden_state
        return torch.nn.functional.normalize((states * tokens["attention_mask"].unsqueeze(-1)).sum(dim=1))

    def forward(self, texts: Sequence[str]) -> torch.Tensor:
        """A score for each text and code, with the gradients that training needs."""
        return self.head(self.encode(texts))

    @torch.no_grad()
    def embed(self, texts: Sequence[str], max_tokens: int = MAX_TOKENS) -> np.ndarray:
        """`encode` for any number of texts, with dropout off."""
        self.eval()
        texts = list(texts)
        vectors = np.empty((len(texts), self.head.in_features), dtype=np.float32)
        by_length = np.argsort([len(text) for text in texts], kind="stable")  # less padding, so less work
        for start in range(0, len(texts), BATCH):
            rows = by_length[start : start + BATCH]
            vectors[rows] = self.encode([texts[row] for row in rows], max_tokens).float().cpu().numpy()
        return vectors

    def fit_head(self, vectors: np.ndarray, codes: Sequence[str]) -> Self:
        """Set the last layer by logistic regression on the output of `embed`. The encoder stays as it is."""
        model = LogisticRegression(C=30.0, max_iter=1000).fit(vectors, codes)
        weights, biases = model.coef_, model.intercept_
        if len(model.classes_) == 2:  # scikit-learn then keeps one row: the second class against the first
            weights, biases = np.vstack([np.zeros_like(weights), weights]), np.append(0, biases)
        weight, bias = torch.zeros(self.head.weight.shape), torch.full(self.head.bias.shape, -30.0)
        seen = [list(self.titles).index(code) for code in model.classes_]  # any other code stays improbable
        weight[seen], bias[seen] = torch.tensor(weights).float(), torch.tensor(biases).float()
        self.head.load_state_dict({"weight": weight, "bias": bias})
        return self

    @torch.no_grad()
    def chances(self, vectors: np.ndarray) -> pd.DataFrame:
        """The probability of each code (columns) for each embedded text (rows)."""
        scores = self.head(torch.as_tensor(vectors, device=self.encoder.device))
        return pd.DataFrame(scores.softmax(dim=1).cpu().numpy(), columns=list(self.titles))

    def suggest(self, description: str, count: int = 5) -> pd.DataFrame:
        """The likeliest codes for a description as it was typed: `code`, `title` and `probability`."""
        vectors = self.embed([clean_description(description)], self.longest)
        best = self.chances(vectors).iloc[0].nlargest(count)
        return pd.DataFrame(
            {"code": best.index, "title": best.index.map(self.titles), "probability": best.array}
        )

    def read_as(self, description: str) -> tuple[str, str]:
        """The tokens that `suggest` reads, as text, and those for which the encoder has no room."""
        tokens = self.tokenizer(clean_description(description), add_special_tokens=False, verbose=False)
        ids, room = tokens["input_ids"], self.longest - self.tokenizer.num_special_tokens_to_add()
        return self.tokenizer.decode(ids[:room]), self.tokenizer.decode(ids[room:])
