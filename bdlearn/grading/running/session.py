"""Run a notebook's cells in this process, and write down what each answer does where its check sits."""

import ast
import asyncio
import inspect
import json
import linecache
import os
import sys
from collections.abc import Collection
from typing import Any, BinaryIO

import bdlearn
from bdlearn.checking.observing import observe
from bdlearn.checking.sheets.cells import called
from bdlearn.checking.verdict import Verdict
from bdlearn.grading.running.limits import Limits, overfills
from bdlearn.grading.running.protocol import (
    BY_OTHER_CHECK,
    BY_OWN_CHECK,
    BY_VARIABLE,
    PROVISIONAL,
    Cause,
    Request,
)
from bdlearn.grading.running.stand_ins import Shell

RECORDER = "_bdlearn_check"


class RedirectChecks(ast.NodeTransformer):
    """Send `check("id", ...)` to the recorder, whatever the name `check` has come to mean."""

    def __init__(self, ids: Collection[str]) -> None:
        self.ids = ids

    def visit_Call(self, call: ast.Call) -> ast.AST:
        self.generic_visit(call)
        match [*call.args, *(keyword.value for keyword in call.keywords)]:
            case [ast.Constant(value=name), answer] if called(call) == "check" and name in self.ids:
                variable = ast.Constant(answer.id if isinstance(answer, ast.Name) else None)
                recorded = ast.Call(
                    ast.Name(RECORDER, ast.Load()), [ast.Constant(name), answer, variable], []
                )
                return ast.fix_missing_locations(ast.copy_location(recorded, call))
        return call


class Session:
    def __init__(self, shell: Shell, request: Request, events: BinaryIO, scratch: str) -> None:
        self.shell, self.request, self.events, self.scratch = shell, request, events, scratch
        self.names = shell.user_ns
        self.limits = Limits(**request["limits"])
        self.cuts = {tuple(cut) for cut in request["cuts"]}
        self.dropped = {tuple(check) for check in request["dropped"]}
        self.pid = os.getpid()
        self.step = 0
        self.answered: set[str] = set()
        self.settled: set[str] = set()  # answered on the run from top to bottom
        self.waiting: dict[int, tuple[int, str]] = {}  # step: the line that it stopped at, the name it lacked
        self.lacked_a_name = self.observing = False
        self.redirect = RedirectChecks(request["variables"])
        shell.ast_transformers.append(self.redirect)  # for the code inside `%time` and `%%capture`
        vars(sys.modules["builtins"])[RECORDER] = vars(bdlearn)["check"] = self.check

    def run(self) -> None:
        for step in range(len(self.request["steps"])):
            self.run_step(step)
        self.settled = set(self.answered)
        if self.catch_up() or self.lacked_a_name:
            self.look_again()
        self.tell("done")

    def catch_up(self) -> bool:
        """Cells saved out of order worked in the student's kernel, so each goes on once its names exist."""
        tried: set[tuple[int, int, str]] = set()
        while ready := [
            (step, line, name)
            for step, (line, name) in sorted(self.waiting.items())
            if name in self.names and (step, line, name) not in tried
        ]:
            tried.add(ready[0])
            step, line, _ = ready[0]
            del self.waiting[step]
            self.run_step(step, line)
        return bool(tried)

    def look_again(self) -> None:
        variables = self.request["variables"]
        for number, step in enumerate(self.request["steps"]):
            # A variable that several exercises use holds only the last one's answer by now.
            if "look" in step and list(variables.values()).count(variables[step["look"]]) == 1:
                self.run_step(number)

    def tell(self, *event: Any, body: str = "") -> None:
        if os.getpid() != self.pid:  # a copy that unconfined code forked
            os._exit(0)
        self.events.write(f"{json.dumps(event)}\t{body}\n".encode())

    def give_up(self, cause: Cause) -> None:
        """What was used up stays used up, so the grader starts afresh without this statement."""
        self.tell("over", cause)
        os._exit(0)

    def run_step(self, number: int, first_line: int = 0) -> None:
        self.step, step = number, self.request["steps"][number]
        self.tell("step", self.step)
        if "look" not in step:
            self.run_cell(step["source"], first_line)
        elif step["look"] not in self.answered:
            variable = self.request["variables"][step["look"]]
            if variable in self.names:
                self.record(step["look"], self.names[variable], BY_VARIABLE)
        if (pyplot := sys.modules.get("matplotlib.pyplot")) and pyplot.get_fignums():
            pyplot.close("all")

    def run_cell(self, source: str, first_line: int) -> None:
        """One statement at a time, so that what comes before a crash can be kept on the next try."""
        line = 0
        if (self.step, line) in self.cuts:
            return
        try:
            name = f"cell-{self.step}"
            for statement in self.parse(source, name):
                line = statement.lineno
                if (self.step, line) in self.cuts:
                    return
                if line >= first_line:
                    self.tell("line", line)
                    self.execute(statement, name)
                    if overfills(self.scratch, self.limits):
                        self.give_up("disk")
        except MemoryError:
            self.give_up("memory")
        except BaseException as error:
            if isinstance(error, NameError) and error.name:
                self.waiting[self.step] = line, error.name
            elif overfills(self.scratch, self.limits):
                self.give_up("disk")
            if isinstance(error, SyntaxError) and not line:
                line = error.lineno or 0
            self.tell("error", type(error).__name__, line, _text_of(error))

    def parse(self, source: str, name: str) -> list[ast.stmt]:
        try:
            tree = ast.parse(source, name)
        except SyntaxError:
            # IPython drops leading blank lines, which would shift the line numbers.
            blank_lines = source[: len(source) - len(source.lstrip())].count("\n")
            source = "\n" * blank_lines + self.shell.transform_cell(source)
            tree = ast.parse(source, name)
        linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
        return (self.redirect.visit(tree) if "check" in source else tree).body

    def execute(self, statement: ast.stmt, name: str) -> None:
        with self.shell.compile.extra_flags(ast.PyCF_ALLOW_TOP_LEVEL_AWAIT):
            code = self.shell.compile(ast.Module([statement], []), name, "exec")  # type: ignore[arg-type]
        result = eval(code, self.names)
        if code.co_flags & inspect.CO_COROUTINE:
            asyncio.run(result)

    def check(self, exercise_id: str, answer: Any = ..., variable: str | None = None) -> Verdict:
        if exercise_id in self.request["probes"] and not self.observing:
            own = variable == self.request["variables"][exercise_id]
            self.record(exercise_id, answer, BY_OWN_CHECK if own else BY_OTHER_CHECK)
        # Always a pass, so that `assert check(...)` does not stop the cell. Nobody sees it.
        return Verdict(exercise_id, "passed", "")

    def record(self, exercise_id: str, answer: Any, rank: int) -> None:
        if exercise_id in self.settled or (self.step, exercise_id) in self.dropped:
            return
        self.tell("check", exercise_id)
        self.observing = True
        try:
            observation = observe(self.request["probes"][exercise_id], answer)
        finally:
            self.observing = False
        # A function may lack an import that a later cell makes. Then a later look can replace this one.
        if observation and all(outcome.get("error") == "NameError" for outcome in observation):
            rank, self.lacked_a_name = PROVISIONAL, True
        elif observation:
            self.answered.add(exercise_id)
        student = self.names.get("STUDENT_ID")
        self.tell(
            "seen", rank, student if type(student) in (str, int) else None, body=json.dumps(observation)
        )


def _text_of(error: BaseException) -> str:
    try:
        return str(error)[:400]
    except Exception:  # the student's own `__str__`
        return ""
