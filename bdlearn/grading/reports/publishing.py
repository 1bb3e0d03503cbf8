"""Apply the instructor's marks to a graded class, and write out everything that follows from them."""

from collections.abc import Iterator, Sequence

from bdlearn.grading.reports.changes import record_changes
from bdlearn.grading.reports.gradebook import TOTAL, Row, gradebook_csv
from bdlearn.grading.reports.graded import GradedClass
from bdlearn.grading.reports.marks import apply_marks
from bdlearn.grading.reports.output import Output
from bdlearn.grading.reports.pages import Pages
from bdlearn.grading.reports.policy import offer_template, read_policies
from bdlearn.grading.reports.result_store import ResultStore
from bdlearn.grading.reports.returning import feedback_zip
from bdlearn.grading.reports.ruling import apply_policies
from bdlearn.grading.reports.upload import Upload, fill_export
from bdlearn.grading.reports.wording import counted


def settle(graded: GradedClass, output: Output, store: ResultStore, *, write_marks: bool = True) -> list[str]:
    """Put the instructor's decisions on the rows, which must be fresh. Returns remarks on them."""
    remarks = list(apply_policies(read_policies(output.root), graded.rows, graded.expected))
    left_over = apply_marks(output, graded.rows, store, write=write_marks)
    for row in graded.rows:
        if TOTAL in row.marks and (row.late_percent or row.adjustment):
            row.flags.append("Your total in marks.csv stands as it is, with no late penalty or adjustment.")
    return [*remarks, *_remarks(graded.rows, left_over)]


def publish(
    graded: GradedClass,
    output: Output,
    store: ResultStore,
    *,
    is_regrade: bool = False,
    write_marks: bool = True,
) -> list[str]:
    """Call it inside `output.locked()`. Returns what the instructor must know before using the grades."""
    rows, roster = graded.rows, graded.roster
    remarks = [*graded.remarks, *settle(graded, output, store, write_marks=write_marks)]
    pages = Pages(rows, store)
    uploads = [feedback_zip(pages, graded.expected)]
    if roster and roster.platform:
        uploads.append(fill_export(roster, rows, graded.expected, graded.column))
    remarks += [upload.remark for upload in uploads if upload.remark]
    _write(output, pages, [upload for upload in uploads if upload.name], remarks)
    if is_regrade:
        remarks += record_changes(rows, output)
    output.finish()
    for name in output.set_aside:
        remarks.append(f"A file that bdlearn writes had been edited. Your version is now {name}.")
    if gone := sum(name.startswith("feedback/") for name in output.removed):
        remarks.append(f"Removed the feedback of {counted(gone, 'student')} whom this run does not include.")
    return remarks


def _remarks(rows: Sequence[Row], left_over: Sequence[str]) -> Iterator[str]:
    if waiting := sum(row.unmarked for row in rows):
        yield (
            f"Totals are not final: marks.csv needs your mark for {counted(waiting, 'answer')}. "
            "Edit it, or run `bdlearn mark` on its folder."
        )
    if in_doubt := sum(row.points_in_doubt for row in rows):
        yield f"In doubt: {counted(in_doubt, 'point')}, for answers that earned nothing but may be right."
    if left_over:
        yield (
            f"marks.csv keeps {counted(len(left_over), 'mark')} that this run has no place for: "
            f"{'; '.join(left_over[:10])}{'; …' if len(left_over) > 10 else ''}."
        )


def _write(output: Output, pages: Pages, uploads: Sequence[Upload], remarks: Sequence[str]) -> None:
    always = ["gradebook.csv", "report.html", "marking.html", "changes.csv"]
    output.keep_only([*always, *(upload.name for upload in uploads), *(row.page for row in pages.rows)])
    output.write("gradebook.csv", gradebook_csv(pages.rows))
    for upload in uploads:
        output.write(upload.name, upload.content)
    for name, page in pages.feedback():
        output.write(name, page)
    output.write("marking.html", pages.marking())
    output.write("report.html", pages.report(remarks))
    offer_template(output.root)
