"""Keep the gradebook, feedback, report and upload in step with marks.csv, without holding up a save."""

import threading
import time

from bdlearn.grading.marking.desk import Desk
from bdlearn.grading.reports.graded import GradedClass
from bdlearn.grading.reports.output import Output
from bdlearn.grading.reports.publishing import publish
from bdlearn.grading.reports.result_store import ResultStore
from bdlearn.support.errors import BdlearnError

REST = 1.0  # seconds between looks at marks.csv


class Follower:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self.revision = ""  # of the marks that the gradebook has
        self.trouble = ""
        self.set_aside: list[str] = []  # generated files that had been edited

    def catch_up(self, *, write_marks: bool) -> list[str]:
        revision, output = self._desk.revision(), Output(self._desk.output.root)
        with output.locked(briefly=True):
            try:
                remarks = publish(
                    GradedClass.load(output), output, ResultStore(output), write_marks=write_marks
                )
            finally:
                self.set_aside += output.set_aside
        self.revision = revision
        return remarks

    def follow(self, stop: threading.Event) -> None:
        """It only reads marks.csv, which may be open in an editor. A large class gets longer rests."""
        took = 0.0
        while not stop.wait(REST + took):
            started = time.monotonic()
            try:
                if self._desk.revision() != self.revision:
                    self.catch_up(write_marks=False)
                self.trouble = ""
            except (BdlearnError, OSError) as error:
                self.trouble = str(error)
            took = time.monotonic() - started
