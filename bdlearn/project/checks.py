"""Run one check of a project's method, and say what it found as plain data."""

from typing import Any

from bdlearn.project.features import check_features
from bdlearn.project.fitting import check_baseline, check_fitting
from bdlearn.project.scores import check_choice, check_saved, check_score
from bdlearn.project.splits import check_split
from bdlearn.project.work import Mistake, NotAttempted, Project, Unclear

CHECKS = {
    "split": check_split,
    "features": check_features,
    "baseline": check_baseline,
    "choice": check_choice,
    "fitting": check_fitting,
    "score": check_score,
    "saved": check_saved,
}
STATUSES = {Mistake: "failed", Unclear: "recorded", NotAttempted: "not attempted"}


def examine(project: Any, name: str) -> list[str]:
    """A verdict's status, its message in Markdown, and the evidence as plain text."""
    if not isinstance(project, Project):
        return ["failed", "This needs the `Project` that the last line of the cell above makes.", ""]
    try:
        return ["passed", "", CHECKS[name](project)]
    except (Mistake, Unclear, NotAttempted) as finding:
        return [STATUSES[type(finding)], *finding.args, ""][:3]
