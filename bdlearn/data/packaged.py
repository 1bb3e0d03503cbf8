"""Read data files that other packages ship, without importing those packages' code."""

from functools import cache
from importlib import metadata
from pathlib import Path

import pandas as pd

from bdlearn.support.errors import BdlearnError
from bdlearn.support.extras import REINSTALL, declared


def packaged_file(package: str, path: str) -> Path:
    for distribution in metadata.distributions(name=package):
        if (file := Path(str(distribution.locate_file(path)))).is_file():
            return file
    if package == "bdlearn":
        raise BdlearnError(f"This install of bdlearn lacks {path}. {REINSTALL}")
    raise BdlearnError(
        f"This data set comes with `{package}`, which is missing or has no {path}. "
        f'Install it: %pip install "{declared(package)}"'
    )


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
    # Before pandas 3, this cast turns a gap into the text "nan".
    table[text] = table[text].astype("str").where(table[text].notna())
    return table


@cache
def _read_csv(package: str, path: str) -> pd.DataFrame:
    return pd.read_csv(packaged_file(package, path))
