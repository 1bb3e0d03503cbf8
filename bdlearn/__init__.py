"""The helper package of the bdlearn course. These are the names that a learner types."""

# Each of these imports pandas and its kin only when called, which keeps `import bdlearn` instant.
from bdlearn.extras import needs
from bdlearn.learner import check, hint, solution

__all__ = ["check", "hint", "needs", "solution"]
