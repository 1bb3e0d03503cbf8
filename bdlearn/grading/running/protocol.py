"""What passes between the grader and a student's process: JSON, in the files of a folder made for one run."""

from typing import TYPE_CHECKING, Any, Literal, TypedDict

if TYPE_CHECKING:
    from bdlearn.checking.observing import Probe

REQUEST = "request.json"
SETUP = "setup.txt"  # closed before any student code runs, so the grader can believe it
EVENTS = "events.txt"  # written while student code runs, so the grader believes none of it
SCRATCH = "scratch"
OPENING = "opening.json"
READY = "ready"

# How an answer was found, from the least telling way to the most.
PROVISIONAL, BY_VARIABLE, BY_OTHER_CHECK, BY_OWN_CHECK = range(4)

Cause = Literal["time", "memory", "processes", "disk", "output", "crash"]
Spot = tuple[int, int]  # of a statement: its step, and its line in that cell


class Step(TypedDict):
    """One cell of the plan."""

    source: str
    sets: list[str]  # the names that it assigns
    read: list[str]  # exercises whose variable is read after it, unless a check has found an answer


class Warmth(TypedDict):
    """What the handout imports and loads, which is therefore worth doing once for the class."""

    imports: list[str]
    loaders: list[str]
    calls: list[
        str
    ]  # of the loaders and simulators that it imports from bdlearn.data, with numbers as arguments


class Request(TypedDict):
    steps: list[Step]
    variables: dict[str, str]  # exercise id: the name that holds its answer
    probes: dict[str, "Probe"]
    student_ids: list[str | int]  # what STUDENT_ID may hold; anything else gives way to the first
    files: list[str]  # in the scratch folder
    home: str | None  # the notebook's own folder, when a student checks it before handing it in
    stop_at_errors: bool  # end a cell at the student's own error, as their kernel did
    older_libraries: bool  # accept what Colab's versions accept
    opening: tuple[str, int] | None  # the name of one that the notebook begins with, and at which step
    limits: dict[str, Any]
    readable: list[str] | None  # None: unconfined
    listable: list[str]
    user: int | None  # whom a confined process becomes, if the grader is root
    # What ended an earlier try, to be left out of this one.
    cuts: list[Spot]
    dropped: list[tuple[int, str]]  # step, exercise id
