"""Turn what a student handed in into gradebook rows: which notebook counts, or why none does."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.grading.intake.collecting import Piece, Portfolio, WorkStatus
from bdlearn.grading.reports.gradebook import AnswerSummary, Row
from bdlearn.grading.reports.result_store import ResultStore
from bdlearn.support.files import digest

RULE = "The latest attempt counts and, within an attempt, the notebook with the most points."
FAILURES: tuple[WorkStatus, ...] = ("unreadable", "not recognised", "no notebook")  # the most telling first
FILES_NAMED = 5

KeyOf = Callable[[Piece], str]  # where the store has its result


def assignments_set(portfolios: Sequence[Portfolio]) -> list[Sheet]:
    """Those that the class was evidently asked for. One student's wrong file leaves nobody else missing."""
    handed_in = [{piece.sheet.id: piece.sheet for piece in each.pieces if piece.sheet} for each in portfolios]
    counts = Counter(name for sheets in handed_in for name in sheets)
    sheets = {name: sheet for each in handed_in for name, sheet in each.items()}
    most = max(counts.values(), default=0)
    return [sheets[name] for name in sorted(counts) if counts[name] >= min(most, max(2, most / 5))]


def rows_for(portfolio: Portfolio, expected: Sequence[Sheet], store: ResultStore, key: KeyOf) -> list[Row]:
    sheets = {piece.sheet.id: piece.sheet for piece in portfolio.pieces if piece.sheet}
    rows = [_graded_row(portfolio, sheets[name], store, key) for name in sorted(sheets)]
    enrolled = portfolio.student.row is not None
    for row in rows:
        if all(row.sheet is not sheet for sheet in expected):
            row.flags.append("Few others handed in this assignment. Is it the wrong file?")
    missing: Sequence[Sheet | None] = [sheet for sheet in expected if sheet.id not in sheets]
    if not enrolled or not expected:
        missing = [] if rows else [expected[0] if len(expected) == 1 else None]
    rows += [_ungraded_row(portfolio, sheet, has_other_rows=bool(sheets)) for sheet in missing]
    for row in rows:
        row.flags[:0] = portfolio.flags
        row.sender_ids = tuple(sender.id for sender in portfolio.senders)
    return sorted(rows, key=lambda row: row.assignment)


def _label(piece: Piece) -> str:
    name, attempt = piece.hand_in.name or "the folder", piece.hand_in.attempt
    return f"{name} ({attempt})" if attempt else name


def _listed(pieces: Sequence[Piece]) -> str:
    more = f" and {len(pieces) - FILES_NAMED} more" if len(pieces) > FILES_NAMED else ""
    return ", ".join(map(_label, pieces[:FILES_NAMED])) + more


def _late(portfolio: Portfolio, piece: Piece) -> bool | None:
    return portfolio.student.late if piece.hand_in.late is None else piece.hand_in.late


def _graded_row(portfolio: Portfolio, sheet: Sheet, store: ResultStore, key: KeyOf) -> Row:
    candidates = [piece for piece in portfolio.pieces if piece.sheet is sheet]
    dated = all(piece.hand_in.attempt for piece in candidates)

    def merit(piece: Piece) -> tuple[str, float, int]:
        answers = store.load(key(piece)).answers
        attempted = sum(answer.verdict.status != "not attempted" for answer in answers)
        return piece.hand_in.attempt if dated else "", sum(answer.points for answer in answers), attempted

    chosen = max(candidates, key=merit) if len(candidates) > 1 else candidates[0]
    result = store.load(key(chosen))
    late = _late(portfolio, chosen)
    row = Row(portfolio.student, sheet, "graded", late, _label(chosen), key(chosen), chosen.digest)
    row.slot = chosen.hand_in.slot
    row.handed_in = chosen.hand_in.when or chosen.hand_in.attempt
    if chosen.hand_in.senders[0].platform == "Moodle":  # not work that came another way
        row.handed_in = portfolio.student.handed_in
    for answer in result.answers:
        typed = digest(((answer.text or answer.code) + answer.markdown).encode(errors="replace"))[:12]
        row.outcomes[answer.exercise_id] = AnswerSummary(
            answer.verdict.status, answer.points, answer.verdict.mistake, typed, answer.doubt
        )
    if others := [piece for piece in candidates if piece.digest != chosen.digest]:
        row.notes.append(f"Graded {_label(chosen)}, and not {_listed(others)}. {RULE}")
    unreadable = [piece for piece in portfolio.pieces if piece.status == "unreadable"]
    row.notes += [f"Could not read {_label(piece)}. {piece.reason}" for piece in unreadable[:FILES_NAMED]]
    newer = [
        p for p in portfolio.pieces if dated and not p.sheet and p.hand_in.attempt > chosen.hand_in.attempt
    ]
    if newer and not unreadable:
        row.notes.append(f"A later attempt holds no notebook of this assignment: {_listed(newer)}.")
    row.flags = [*row.notes, *result.flags]
    if all(outcome.status == "not attempted" for outcome in row.outcomes.values()):
        row.flags.append("No exercise is attempted. This may be the untouched handout.")
    if len(chosen.hand_in.senders) > 1:
        row.is_group_work = True
        row.notes.append(
            f"Handed in by a group: {', '.join(s.name or s.id for s in chosen.hand_in.senders)}."
        )
    return row


def _ungraded_row(portfolio: Portfolio, sheet: Sheet | None, *, has_other_rows: bool) -> Row:
    for status in FAILURES[:2] if has_other_rows else FAILURES:
        if pieces := [piece for piece in portfolio.pieces if piece.status == status]:
            files = [piece for piece in pieces if piece.hand_in.name and not piece.hand_in.name.endswith("/")]
            if status == "no notebook":
                notes = [f"There is no .ipynb file{f', only {_listed(files)}' if files else ''}."]
            else:
                notes = [f"Could not grade {_label(piece)}. {piece.reason}" for piece in pieces[:FILES_NAMED]]
            row = Row(portfolio.student, sheet, status, _late(portfolio, pieces[0]), _listed(files))
            return replace(row, notes=notes, flags=notes.copy(), slot=pieces[0].hand_in.slot)
    return Row(portfolio.student, sheet, "nothing handed in")
