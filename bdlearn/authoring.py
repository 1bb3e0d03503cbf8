"""Everything that a `# CHECKER` cell needs. docs/writing-exercises.md explains each name."""

from bdlearn.checking.exercise import Exercise
from bdlearn.checking.kinds.function import Function, Leak
from bdlearn.checking.kinds.model import Challenge, Metric, Model
from bdlearn.checking.kinds.plot import Plot
from bdlearn.checking.kinds.values import Choice, Rule, Value, Written

__all__ = [
    "Challenge",
    "Choice",
    "Exercise",
    "Function",
    "Leak",
    "Metric",
    "Model",
    "Plot",
    "Rule",
    "Value",
    "Written",
]
