"""Apply the instructor's marks to a graded class, and write out everything that follows from them."""

from collections.abc import Iterator, Sequence

from bdlearn.grading.reports.gradebook import Row, gradebook_csv
from bdlearn.grading.reports.graded import GradedClass
from bdlearn.grading.reports.marks import MarksFile
from bdlearn.grading.reports.output import Output
from bdlearn.grading.reports.pages import Pages
from bdlearn.grading.reports.result_store import ResultStore
from bdlearn.grading.reports.upload import Upload, fill_export
from bdlearn.grading.reports.wording import counted


def settle(graded: GradedClass, output: Output, store: ResultStore) -> list[str]:
    """Put the instructor's decisions on the rows, which must be fresh. Returns remarks on them."""
    marks = MarksFile(output)
    left_over = marks.apply(graded.rows, store)
    marks.save()
    return list(_remarks(graded.rows, left_over))


def publish(graded: GradedClass, output: Output, store: ResultStore) -> list[str]:
    """Call it inside `output.locked()`. Returns what the instructor must know before using the grades."""
    rows, roster = graded.rows, graded.roster
    remarks = [*graded.remarks, *settle(graded, output, store)]
    upload = Upload("")
    if roster and roster.platform:
        upload = fill_export(roster, rows, graded.expected, graded.column)
        remarks.append(upload.remark)
    _write(output, Pages(rows, store), upload, remarks)
    for name in output.set_aside:
        remarks.append(f"A file that bdlearn writes had been edited. Your version is now {name}.")
    if gone := sum(name.startswith("feedback/") for name in output.removed):
        remarks.append(f"Removed the feedback of {counted(gone, 'student')} whom this run does not include.")
    return remarks


def _remarks(rows: Sequence[Row], left_over: Sequence[str]) -> Iterator[str]:
    if waiting := sum(row.unmarked for row in rows):
        yield f"Totals are not final: marks.csv needs your mark for {counted(waiting, 'answer')}."
    if in_doubt := sum(row.points_in_doubt for row in rows):
        yield f"In doubt: {counted(in_doubt, 'point')}, for answers that earned nothing but may be right."
    if left_over:
        yield (
            f"marks.csv keeps {counted(len(left_over), 'mark')} that this run has no place for: "
            f"{'; '.join(left_over[:10])}{'; …' if len(left_over) > 10 else ''}."
        )


def _write(output: Output, pages: Pages, upload: Upload, remarks: Sequence[str]) -> None:
    output.keep_only(
        ["gradebook.csv", "report.html", "marking.html", upload.name, *(r.page for r in pages.rows)]
    )
    output.write("gradebook.csv", gradebook_csv(pages.rows))
    if upload.name:
        output.write(upload.name, upload.content)
    for name, page in pages.feedback():
        output.write(name, page)
    output.write("marking.html", pages.marking())
    output.write("report.html", pages.report(remarks))
    output.finish()
