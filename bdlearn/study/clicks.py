"""When a click was made. While a cell runs, clicks wait in a queue, so they can reach the kernel much later."""

import math
import time
from datetime import datetime
from functools import cache
from typing import Any

from IPython import get_ipython

CATCH_UP = 10  # seconds after a cell's end in which a message may be one that waited for it


class ClickClock:
    """The browser dates each message. Its clock may differ from the kernel's, as on a hub."""

    def __init__(self, shell: Any) -> None:
        self.kernel = getattr(shell, "kernel", None)
        self.lag = math.inf  # from the browser's date to the kernel's, for a message that did not wait
        self.cell_ended = time.time()
        if self.kernel:
            self.clicked_at()
            shell.events.register("pre_run_cell", lambda info: self.clicked_at())
            shell.events.register("post_run_cell", self._note_end)

    def _note_end(self, result: object) -> None:
        self.cell_ended = time.time()

    def clicked_at(self) -> float:
        """When the message now being handled was sent, by the kernel's clock."""
        now = time.time()
        sent = self.kernel.get_parent().get("header", {}).get("date") if self.kernel else None
        if not isinstance(sent, datetime):
            return now
        lag = now - sent.timestamp()
        self.lag = min(self.lag, lag) if now - self.cell_ended < CATCH_UP else lag
        return sent.timestamp() + self.lag


@cache
def click_clock() -> ClickClock:
    return ClickClock(get_ipython())
