"""Read the question files."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from bdlearn.study.questions import Option, Question
from bdlearn.support import course
from bdlearn.support.errors import BdlearnError


@cache
def module_questions(module_id: str) -> list[Question]:
    """The built-in questions of one module, in the order of their file."""
    path = course.ROOT / "questions" / f"{module_id}.toml"
    return read_questions(path) if path.exists() else []


def all_questions() -> dict[str, Question]:
    return {question.id: question for module in course.modules() for question in module_questions(module)}


def outcome_questions(letters: str) -> list[Question]:
    """The questions on these learning outcomes, from the modules that teach them."""
    topics = {topic for letter in letters for topic in course.outcomes()[letter].topics}
    teaching = [module.id for module in course.modules().values() if topics & set(module.topics)]
    return [q for module in teaching for q in module_questions(module) if topics & set(q.topics)]


def read_questions(path: Path) -> list[Question]:
    try:
        data = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise BdlearnError(f"{path.name} is not valid TOML in UTF-8: {error}") from None
    entries, questions = data.get("question", []), []
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise BdlearnError(f"{path.name}: each question must start with [[question]].")
    for number, entry in enumerate(entries, start=1):
        try:
            questions.append(_question(entry, path.stem, data.get("vignettes", {})))
        except Exception as error:  # a slip in a hand-written file or one of its formulas
            cause = f"{error} is not defined" if isinstance(error, KeyError) else error
            raise BdlearnError(
                f"{path.name}, question {number} ({entry.get('id', 'no id')}): {cause}"
            ) from None
    return questions


def _question(entry: dict[str, Any], module: str, vignettes: dict[str, str]) -> Question:
    fields: dict[str, Any] = entry | {
        "module": module,
        "topics": tuple(entry["topics"]),
        "ask": entry["ask"].strip(),
        "right": Option(**entry["right"]),
        "wrong": tuple(Option(**option) for option in entry["wrong"]),
        "vignette": vignettes[entry["vignette"]].strip() if "vignette" in entry else "",
    }
    question = Question(**fields)
    if len(question.wrong) != 2:
        raise ValueError("it needs exactly two wrong options")
    needed = "value" if question.generated else "text"
    if not all(getattr(option, needed) and option.why for option in (question.right, *question.wrong)):
        raise ValueError(f"every option needs `{needed}` and `why`")
    question.pose(0)
    return question
