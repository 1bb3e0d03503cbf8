"""The error that people, not programmers, are meant to read."""


class BdlearnError(Exception):
    """Something the user can put right. The message names the cause and the fix."""

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of a stack that runs through bdlearn.
        return [str(self)]
