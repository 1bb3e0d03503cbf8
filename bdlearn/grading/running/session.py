"""Run a notebook's cells in this process, and write down what each answer does where its check sits."""

import ast
import asyncio
import inspect
import json
import linecache
import os
import re
import sys
from collections.abc import Collection
from copy import deepcopy
from typing import Any, BinaryIO, NamedTuple

from IPython.core.error import UsageError

import bdlearn
from bdlearn.checking.observing import observe
from bdlearn.checking.sheets.cells import called
from bdlearn.checking.sheets.sheet import STUDENT_ID
from bdlearn.checking.verdict import Verdict
from bdlearn.grading.running import opening
from bdlearn.grading.running.fallout import Fallout, changed_by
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
from bdlearn.grading.running.statements import Statement, statements_of

RECORDER = "_bdlearn_check"
CHECK_CALLED = re.compile(r"check[\s\\)]*\(")
NOT_AT_HOME = (ImportError, OSError, EOFError, UsageError)  # such a line may well have run for the student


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


class Wait(NamedTuple):
    """A cell's statement that lacked a name."""

    statement: int
    name: str
    is_paused: bool  # the rest of the cell waits too, because another cell sets that name


class Session:
    def __init__(self, shell: Shell, request: Request, events: BinaryIO, scratch: str) -> None:
        self.shell, self.request, self.events, self.scratch = shell, request, events, scratch
        self.names = shell.user_ns
        self.limits = Limits(**request["limits"])
        self.cuts = {tuple(cut) for cut in request["cuts"]}
        self.dropped = {tuple(check) for check in request["dropped"]}
        self.fallout = Fallout(self.names)
        self.pid = os.getpid()
        self.step = 0
        self.answered: set[str] = set()
        self.settled: set[str] = set()  # answered on the run from top to bottom
        self.waiting: dict[int, Wait] = {}  # by step
        self.set_aside: dict[int, dict[str, Any]] = {}  # by step
        self.lacked_a_name = self.observing = False
        self.redirect = RedirectChecks(request["variables"])
        shell.ast_transformers.append(self.redirect)  # for the code that magics run
        name, self.opening_step = request["opening"] or ("", 0)
        self.opening = iter(opening.prepared.get(name, []))
        self.rewrite = None
        if request["older_libraries"]:
            from bdlearn.grading.running import older_libraries

            self.rewrite = older_libraries.restore()
        vars(sys.modules["builtins"])[RECORDER] = vars(bdlearn)["check"] = self.check

    def run(self) -> None:
        self.supply_student_id()
        for step in range(len(self.request["steps"])):
            self.run_step(step)
        self.settled = set(self.answered)
        if self.catch_up() or self.lacked_a_name:
            self.read_again()
        self.tell("done")

    def catch_up(self) -> bool:
        """Cells saved out of order worked in the student's kernel, so each goes on once its names exist."""
        tried: set[tuple[int, Wait]] = set()
        while True:
            waits = [wait for wait in sorted(self.waiting.items()) if wait not in tried]
            ready = [(step, wait) for step, wait in waits if wait.name in self.names]
            hopeless = [(step, wait) for step, wait in waits if wait.is_paused]
            if not ready and not hopeless:
                return bool(tried)
            step, wait = [*ready, *hopeless][0]
            tried.add((step, self.waiting.pop(step)))
            self.run_step(step, wait)

    def read_again(self) -> None:
        variables = self.request["variables"]
        for self.step, step in enumerate(self.request["steps"]):  # noqa: B020
            for exercise_id in step["read"]:
                # A variable that several exercises use holds only the last one's answer by now.
                if list(variables.values()).count(variables[exercise_id]) == 1:
                    self.tell("step", self.step)
                    self.read(exercise_id)

    def tell(self, *event: Any, body: str = "") -> None:
        if os.getpid() != self.pid:  # a copy that unconfined code forked
            os._exit(0)
        self.events.write(f"{json.dumps(event)}\t{body}\n".encode())

    def give_up(self, cause: Cause) -> None:
        """What was used up stays used up, so the grader starts afresh without this statement."""
        self.tell("over", cause)
        os._exit(0)

    def run_step(self, number: int, after: Wait | None = None) -> None:
        self.step, step = number, self.request["steps"][number]
        if step["source"] or step["read"]:
            self.tell("step", number)
            self.run_cell(step["source"], after)
        for exercise_id in step["read"]:
            self.read(exercise_id)

    def run_cell(self, source: str, after: Wait | None) -> None:
        """One statement at a time, so that a failure costs only what depends on it."""
        statements = self.parse(source)
        if self.request["stop_at_errors"]:
            statements = [each for each in statements if each.error][:1] or statements
        first = after.statement if after else 0
        if after:
            self.tell("resumed", statements[first].line)
            self.names.update(self.set_aside.pop(self.step, {}))
        for position, statement in enumerate(statements[first:], start=first):
            error = self.attempt(statement)
            is_own_fault = error is not None and not isinstance(error, NOT_AT_HOME)
            if isinstance(error, NameError) and self.pauses(position, error.name or "", after):
                # What the cell has yet to finish is put out of sight, so that whatever uses it waits too.
                unfinished = changed_by(statements[position:]) & self.names.keys()
                unfinished = {name for name in unfinished if not inspect.ismodule(self.names[name])}
                self.set_aside[self.step] = {name: self.names.pop(name) for name in unfinished}
                break
            if error or (self.step, statement.line) in self.cuts:
                self.note_failure(statement, error, is_own_fault)
            else:
                self.fallout.ran(statement)
            if STUDENT_ID in source:
                self.supply_student_id()
            if is_own_fault and self.request["stop_at_errors"]:
                break
            if is_own_fault and len(statements) > 1 and (statement.error or statement is not statements[-1]):
                self.tell("went on")
        if (pyplot := sys.modules.get("matplotlib.pyplot")) and pyplot.get_fignums():
            pyplot.close("all")

    def parse(self, source: str) -> list[Statement]:
        if (self.step, 0) in self.cuts:
            return []
        try:
            statements, python = statements_of(source, self.shell.transform_cell)
        except Exception as error:  # too deeply nested, say
            return [Statement(1, error=SyntaxError(_text_of(error)), unparsed=source)]
        name = f"cell-{self.step}"
        linecache.cache[name] = (len(python), None, python.splitlines(keepends=True), name)
        calls_check = CHECK_CALLED.search(source)
        for statement in statements:
            if statement.node and calls_check:
                self.redirect.visit(statement.node)
        return statements

    def attempt(self, statement: Statement) -> BaseException | None:
        if (self.step, statement.line) in self.cuts:
            return None
        self.tell("line", statement.line)
        error: BaseException | None = statement.error
        try:
            if statement.node:
                self.execute(statement.node)
        except MemoryError:
            self.give_up("memory")
        except BaseException as raised:
            error = raised
        if overfills(self.scratch, self.limits):
            self.give_up("disk")
        if error:
            self.tell("error", type(error).__name__, statement.line, _text_of(error))
        return error

    def execute(self, statement: ast.stmt) -> None:
        if self.step >= self.opening_step and (done := next(self.opening, None)):
            return done.replay(self.names)
        if self.rewrite:
            statement = self.rewrite.visit(deepcopy(statement))
        with self.shell.compile.extra_flags(ast.PyCF_ALLOW_TOP_LEVEL_AWAIT):
            code = self.shell.compile(ast.Module([statement], []), f"cell-{self.step}", "exec")  # type: ignore[arg-type]
        result = eval(code, self.names)
        if code.co_flags & inspect.CO_COROUTINE:
            asyncio.run(result)

    def pauses(self, position: int, name: str, after: Wait | None) -> bool:
        """Note that the statement lacks a name, and say whether the rest of its cell should wait for it."""
        if name in self.fallout.spoiled or (after and (after.statement, after.name) == (position, name)):
            return False
        others = (step for number, step in enumerate(self.request["steps"]) if number != self.step)
        is_set_elsewhere = any(
            name in names for names in [*self.set_aside.values(), *(s["sets"] for s in others)]
        )
        if is_set_elsewhere or self.step not in self.waiting:
            self.waiting[self.step] = Wait(position, name, is_set_elsewhere)
        return is_set_elsewhere

    def note_failure(self, statement: Statement, error: BaseException | None, is_own_fault: bool) -> None:
        spots = self.fallout.failed(statement, (self.step, statement.line), error, is_own_fault)
        for node in ast.walk(statement.node) if statement.node else ():
            match node:  # a check of an expression, which has no variable to carry the blame
                case ast.Call(ast.Name(name), [ast.Constant(exercise_id), _, ast.Constant(None)]):
                    if name == RECORDER:
                        self.tell("spoiled", exercise_id, sorted(spots))

    def supply_student_id(self) -> None:
        """The grader settles whose numbers these are, so an id that was blank or asked for is filled in."""
        ids = self.request["student_ids"]
        held = self.names.get(STUDENT_ID)
        if ids:
            self.fallout.spoiled.pop(STUDENT_ID, None)
            if type(held) not in (str, int) or held not in ids:
                self.names[STUDENT_ID] = ids[0]

    def read(self, exercise_id: str) -> None:
        if exercise_id in self.answered:
            return
        variable = self.request["variables"][exercise_id]
        if self.names.get(variable, ...) is not ...:
            self.record(exercise_id, self.names[variable], BY_VARIABLE)
        elif spots := self.fallout.behind({variable}):
            self.tell("spoiled", exercise_id, sorted(spots))

    def check(self, exercise_id: str, answer: Any = ..., variable: str | None = None) -> Verdict:
        if exercise_id in self.request["probes"] and not self.observing:
            own = variable == self.request["variables"][exercise_id]
            self.record(exercise_id, answer, BY_OWN_CHECK if own else BY_OTHER_CHECK, variable)
        # Always a pass, so that `assert check(...)` does not stop the cell. Nobody sees it.
        return Verdict(exercise_id, "passed", "")

    def record(self, exercise_id: str, answer: Any, rank: int, variable: str | None = None) -> None:
        if exercise_id in self.settled or (self.step, exercise_id) in self.dropped:
            return
        self.tell("check", exercise_id)
        self.observing = True
        try:
            observation = observe(self.request["probes"][exercise_id], answer)
        finally:
            self.observing = False
        lacked_a_name = [outcome.get("error") == "NameError" for outcome in observation or ()]
        # A function may lack an import that a later cell makes. Then a later reading can replace this one.
        if observation and all(lacked_a_name):
            rank, self.lacked_a_name = PROVISIONAL, True
        elif observation:
            self.answered.add(exercise_id)
        self.tell("seen", rank, body=json.dumps(observation))
        if observation:
            used = set(answer.__code__.co_names) if inspect.isfunction(answer) else set()
            used.add(variable or self.request["variables"][exercise_id])
            if spots := self.fallout.behind(used, any(lacked_a_name)):
                self.tell("spoiled", exercise_id, sorted(spots))


def _text_of(error: BaseException) -> str:
    try:
        return str(error)[:400]
    except Exception:  # the student's own `__str__`
        return ""
