"""Run the notebooks that have no result yet. A result's key is made of everything that it depends on."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from bdlearn.grading import grader
from bdlearn.grading.intake.belongings import LIMITS, belongings, readable_files
from bdlearn.grading.intake.collecting import Piece, Portfolio
from bdlearn.grading.intake.platforms import HandIn
from bdlearn.grading.intake.roster import Roster
from bdlearn.grading.intake.submitted import read_notebook
from bdlearn.grading.reports.result_store import ResultStore, key_for
from bdlearn.grading.running.limits import Limits
from bdlearn.support.errors import BdlearnError
from bdlearn.support.files import digest

CLASS = 5  # notebooks of one assignment, from which a longer warm-up pays


class Runs:
    def __init__(
        self,
        everyone: Sequence[Portfolio],
        roster: Roster | None,
        store: ResultStore,
        limits: Limits,
        confined: bool,
    ) -> None:
        self.store, self.limits, self.confined = store, limits, confined
        self.pieces = {id(piece): piece for each in everyone for piece in each.pieces if piece.sheet}
        self.student_ids: dict[int, list[str]] = defaultdict(list)  # of a whole group, for a group's notebook
        self.others: dict[int, list[HandIn]] = defaultdict(list)  # the files that came with a notebook
        for each in everyone:
            others = readable_files([piece.hand_in for piece in each.pieces])
            for piece in (piece for piece in each.pieces if piece.sheet):
                self.student_ids[id(piece)] += each.ids
                self.others[id(piece)] += others
        # A roster stays the same when late work comes in, and so spares regrading the rest.
        self.classmates = sorted(roster.ids if roster else {name for each in everyone for name in each.ids})
        sheets = {piece.sheet.id: piece.sheet for piece in self.pieces.values() if piece.sheet}
        self.personal = {name for name, s in sheets.items() if any(map(s.is_personal, s.cards))}
        self.versions = {
            name: key_for(
                grader.grading_version(sheet, limits),
                confined,
                self.classmates if name in self.personal else (),
            )
            for name, sheet in sheets.items()
        }
        self.keys = {
            identity: self._make_key(p, p.digest, *self._files(p)) for identity, p in self.pieces.items()
        }

    def key(self, piece: Piece) -> str:
        return self.keys[id(piece)]

    def _make_key(self, piece: Piece, notebook: str, files: dict[str, bytes], left_out: list[str]) -> str:
        assert piece.sheet
        whose = self.student_ids[id(piece)] if piece.sheet.id in self.personal else ()
        digests = {name: digest(content) for name, content in files.items()}
        return key_for(self.versions[piece.sheet.id], notebook, whose, digests, left_out)

    def _files(self, piece: Piece) -> tuple[dict[str, bytes], list[str]]:
        others = self.others[id(piece)]
        return belongings(piece.hand_in, others) if others else ({}, [])

    def run_missing(self, workers: int | None, private: Sequence[Path]) -> int:
        by_key = {self.key(piece): piece for piece in self.pieces.values()}
        missing = {key: piece for key, piece in by_key.items() if not self.store.can_reuse(key)}
        if not missing:
            return 0
        answered = Counter(piece.sheet for piece in missing.values() if piece.sheet)
        with grader.Grader(
            [sheet for sheet, notebooks in answered.items() if notebooks >= CLASS],
            confined=self.confined,
            workers=workers,
            limits=self.limits,
            private=private,
            classmates=self.classmates,
        ) as runner:
            results = runner.grade(self._jobs(missing))
            for job, result in tqdm(
                results, "Grading", len(missing), leave=False, unit=" notebooks", disable=None
            ):
                key, left_out = job.tag
                if left_out:
                    note = f"Left out of the run, as unreadable or over {LIMITS}: {', '.join(left_out[:5])}."
                    result = replace(result, notes=(*result.notes, note), flags=(*result.flags, note))
                self.store.save(key, result)
        return len(missing)

    def _jobs(self, pieces: dict[str, Piece]) -> Iterator[grader.Job]:
        for key, piece in pieces.items():
            assert piece.sheet
            content = piece.hand_in.file.read()  # again, so that only the notebooks being run are in memory
            files, left_out = self._files(piece)
            if self._make_key(piece, digest(content), files, left_out) != key:
                what = piece.hand_in.file.path
                what = f"A file beside {what}" if digest(content) == piece.digest else what
                raise BdlearnError(f"{what} changed during grading. Run again.")
            student_ids = tuple(self.student_ids[id(piece)])
            yield grader.Job((key, left_out), piece.sheet, read_notebook(content), student_ids, files)
