"""Tell a learner which command installs the libraries that a notebook needs."""

import sys

from bdlearn.support.errors import BdlearnError


def needs(extra: str) -> None:
    """Stop with the install command unless every library of the optional group `extra` is installed."""
    from importlib import metadata

    from packaging.requirements import Requirement

    package = metadata.distribution("bdlearn")
    extras = package.metadata.get_all("Provides-Extra") or []
    if extra not in extras:
        raise BdlearnError(f"bdlearn has no extra called {extra!r}. It has: {', '.join(extras)}.")
    missing = []
    for requirement in map(Requirement, package.requires or []):
        if requirement.marker and requirement.marker.evaluate({"extra": extra}):
            requirement.marker = None
            if not any(metadata.distributions(name=requirement.name)):
                missing.append(f'"{requirement}"')
    if missing:
        # Naming the libraries works however bdlearn itself was installed: clone, wheel or git address.
        command = f"%pip install {' '.join(missing)}"
        raise BdlearnError(
            f"This notebook needs the `{extra}` extra. Run this in a new cell, then restart the kernel:\n\n"
            f"    {command}\n\nIn a terminal, write {sys.executable} -m pip in place of %pip."
        )
