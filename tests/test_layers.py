"""Imports point one way, as docs/architecture.md says."""

import ast
from pathlib import Path

import bdlearn

PACKAGE = Path(bdlearn.__file__).parent
LAYERS = {"checking": 1, "authoring": 1, "study": 2, "teaching": 3, "grading": 4}
LAYERS |= dict.fromkeys(["learner", "commands", "cli", "__init__", "__main__"], 5)


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("bdlearn"):
            yield from (f"{node.module}.{alias.name}".split(".")[1] for alias in node.names)


def test_no_module_imports_from_a_layer_above_it():
    upwards = [
        (path.relative_to(PACKAGE).as_posix(), part)
        for path in PACKAGE.rglob("*.py")
        for part in imported_parts(path)
        if LAYERS.get(part, 0) > LAYERS.get(path.relative_to(PACKAGE).parts[0].removesuffix(".py"), 0)
    ]
    assert upwards == []
