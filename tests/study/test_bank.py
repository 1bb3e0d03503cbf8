"""The built-in questions, as a whole."""

import math
import re
from collections import Counter
from functools import cache
from itertools import combinations
from statistics import fmean

import pytest

from bdlearn.study import bank, links
from bdlearn.support import course
from bdlearn.support.course import core_modules
from bdlearn.support.markdown import markdown

SEEDS = range(60)
MODULES = list(course.modules())
NUMBER = re.compile(r"-?\d[\d,]*\.?\d*(?:e[-+]?\d+)?")


@cache
def posings(module):
    """For each question, how it comes out under many seeds."""
    return [(q, [q.pose(seed) for seed in SEEDS]) for q in bank.module_questions(module)]


def numbers(posed):
    """The options as numbers, if each shows exactly one."""
    found = [NUMBER.findall(option.text.replace("−", "-")) for option in posed.options]
    return (
        [float(each[0].replace(",", "")) for each in found] if all(len(each) == 1 for each in found) else None
    )


def lengths(posed):
    return [len(markdown(option.text).striptags()) for option in posed.options]


def score(sizes, rank, key):
    """What picking the option of that rank earns, with a tie settled by lot."""
    picked = sorted(sizes)[rank]
    return (sizes[key] == picked) / sizes.count(picked)


def assert_about_chance(scores):
    """Within 2.5 standard errors of a guesser who answers as many questions."""
    assert abs(fmean(scores) - 1 / 3) < 2.5 * math.sqrt(2 / 9 / len(scores)), (
        f"{fmean(scores):.0%} of {len(scores)}"
    )


def test_the_core_bank_is_large_enough():
    questions = [question for module in core_modules() for question in bank.module_questions(module.id)]
    assert len(questions) >= 200
    assert sum(question.generated for question in questions) >= 50


def test_ids_are_unique_and_every_file_is_a_module():
    ids = Counter(question.id for module in MODULES for question in bank.module_questions(module))
    assert [name for name, count in ids.items() if count > 1] == []
    assert {path.stem for path in (course.ROOT / "questions").glob("*.toml")} <= set(MODULES)


@pytest.mark.parametrize("module", MODULES)
def test_topics_are_known_and_have_a_section_to_reread(module):
    known = {topic for each in course.modules().values() for topic in each.topics}
    own = set(course.modules()[module].topics)
    questions = bank.module_questions(module)
    assert [q.id for q in questions if not set(q.topics) & own or set(q.topics) - known] == []
    asked = {topic for question in questions for topic in question.topics}
    assert [topic for topic in asked if not links.section(topic).anchor] == []
    if course.modules()[module] in core_modules():
        assert own - asked == set()


@pytest.mark.slow
@pytest.mark.parametrize("module", MODULES)
def test_options_differ_and_each_has_a_reason_of_its_own(module):
    for question, posed_list in posings(module):
        for posed in posed_list:
            for field in ("text", "why"):
                assert len({getattr(option, field).strip() for option in posed.options} - {""}) == 3, (
                    question.id
                )


@pytest.mark.parametrize("module", MODULES)
def test_generated_questions_vary_and_keep_their_options_apart(module):
    for question, posed_list in posings(module):
        if question.generated:
            assert len({posed.ask for posed in posed_list}) >= 5, question.id
            for posed in posed_list:
                assert not any(re.search(r"\b(nan|inf)\b", option.text) for option in posed.options), posed
                for a, b in combinations(numbers(posed) or [], 2):
                    # As shown, after rounding, which may narrow the gap that was drawn.
                    assert abs(a - b) >= 0.02 * max(abs(a), abs(b)), posed


def test_no_position_beats_chance():
    keys = Counter(posed.key for module in MODULES for _, each in posings(module) for posed in each)
    assert [keys[position] / keys.total() for position in range(3)] == pytest.approx([1 / 3] * 3, abs=0.03)


@pytest.mark.parametrize("rank", [0, 1, 2], ids=["shortest", "middle", "longest"])
def test_no_length_beats_chance(rank):
    written = [each[0] for module in MODULES for question, each in posings(module) if not question.generated]
    assert_about_chance([score(lengths(posed), rank, posed.key) for posed in written])


@pytest.mark.parametrize("rank", [0, 1, 2], ids=["smallest", "middle", "largest"])
def test_no_size_of_computed_option_beats_chance(rank):
    computed = [
        each for module in MODULES for q, each in posings(module) if q.generated and all(map(numbers, each))
    ]
    assert_about_chance(
        [fmean(score(numbers(posed), rank, posed.key) for posed in each) for each in computed]
    )
