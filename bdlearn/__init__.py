"""The helper package of the bdlearn course. These are the names that a learner types."""

# Each of these imports pandas and its kin only when called, which keeps `import bdlearn` instant.
from bdlearn.extras import needs
from bdlearn.learner import check, exam, hint, load_checks, progress, quiz, review, solution
from bdlearn.personal import personal_numbers

__all__ = [
    "check",
    "exam",
    "hint",
    "load_checks",
    "needs",
    "personal_numbers",
    "progress",
    "quiz",
    "review",
    "solution",
]
