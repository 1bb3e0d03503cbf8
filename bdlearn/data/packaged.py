"""Read data files that other packages ship, without importing those packages' code."""

from functools import cache
from importlib import metadata
from pathlib import Path

import pandas as pd

from bdlearn.support.errors import BdlearnError


def packaged_file(package: str, path: str) -> Path:
    try:
        file = Path(str(metadata.distribution(package).locate_file(path)))
    except metadata.PackageNotFoundError:
        raise BdlearnError(
            f"This data set comes with `{package}`. Install it: %pip install {package}"
        ) from None
    if not file.is_file():
        raise BdlearnError(
            f"This version of `{package}` has no {path}. requirements.lock names one that does."
        )
    return file


def r_dataset(package: str, name: str) -> pd.DataFrame:
    """A fresh copy of one of the Rdatasets collection."""
    return _read_r(package, name).drop(columns="rownames", errors="ignore")


def packaged_csv(package: str, path: str) -> pd.DataFrame:
    return _read_csv(package, path).copy()


@cache
def _read_r(package: str, name: str) -> pd.DataFrame:
    file = packaged_file("rdatasets", f"rdatasets/_data/{package}/{name}.pkl.compress")
    table = pd.read_pickle(file, compression="xz")
    text = [name for name, column in table.items() if pd.api.types.infer_dtype(column) == "string"]
    return table.astype(dict.fromkeys(text, "str"))


@cache
def _read_csv(package: str, path: str) -> pd.DataFrame:
    return pd.read_csv(packaged_file(package, path))
