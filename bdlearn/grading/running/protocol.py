"""What passes between the grader and a student's process: JSON, in the files of a folder made for one run."""

from typing import TYPE_CHECKING, Any, Literal, NotRequired, TypedDict

if TYPE_CHECKING:
    from bdlearn.checking.observing import Probe

REQUEST = "request.json"
SETUP = "setup.txt"  # closed before any student code runs, so the grader can believe it
EVENTS = "events.txt"  # written while student code runs, so the grader believes none of it
SCRATCH = "scratch"
READY = "ready"

# How an answer was found, from the least telling way to the most.
PROVISIONAL, BY_VARIABLE, BY_OTHER_CHECK, BY_OWN_CHECK = range(4)

Cause = Literal["time", "memory", "processes", "disk", "output", "crash"]


class Step(TypedDict):
    """A cell to run, or an exercise whose variable is to be read unless a check has found an answer."""

    cell: int | None  # its position in the notebook; None for a cell restored from the handout
    source: NotRequired[str]
    look: NotRequired[str]


class Warmth(TypedDict):
    """What the handout imports and loads, which is therefore worth doing once for the class."""

    imports: list[str]
    loaders: list[str]


class Request(TypedDict):
    steps: list[Step]
    variables: dict[str, str]  # exercise id: the name that holds its answer
    probes: dict[str, "Probe"]
    limits: dict[str, Any]
    readable: list[str] | None  # None: unconfined
    listable: list[str]
    # What ended an earlier try, to be left out of this one.
    cuts: list[tuple[int, int]]  # step, line
    dropped: list[tuple[int, str]]  # step, exercise id
