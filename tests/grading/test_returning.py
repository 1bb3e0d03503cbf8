"""Feedback goes back under the names that the platforms' importers read, and to its owner alone."""

import io
import zipfile
from dataclasses import replace

import nbformat
import pytest
from classroom import Classroom, notebook, zipped


@pytest.fixture
def room(tmp_path, monkeypatch):
    return Classroom(tmp_path, monkeypatch)


def returned(room, name="feedback.zip"):
    with zipfile.ZipFile(room.out / name) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_canvas_gets_each_page_as_a_file_of_the_type_and_name_that_it_answers(room):
    download = {
        "quillmara_4101_880_my_hw 1.ipynb": notebook(rate=5),
        "quillmara_4101_881_data.csv": "1",
        "oteranoé_LATE_4102_882_work.zip": zipped({"a.ipynb": notebook(years=777)}),
        "reedtomas_4104_883_scan.pdf": "%PDF",
    }
    room.run(room.zip(download))
    files = returned(room)
    assert files.keys() == {"quillmara_4101_880_my_hw 1.ipynb", "oteranoé_LATE_4102_882_work.zip"}
    page = nbformat.reads(files["quillmara_4101_880_my_hw 1.ipynb"].decode(), 4)
    nbformat.validate(page)
    assert page.metadata.kernelspec.name == "python3"
    text = page.cells[0].outputs[0].data["text/html"]
    assert "In percent." in text and not any(word in text for word in ("4102", "otera", "777", "GIVEAWAY"))
    with zipfile.ZipFile(io.BytesIO(files["oteranoé_LATE_4102_882_work.zip"])) as inner:
        assert inner.read("feedback.html").decode() == room.page("feedback/4102.html")
    assert "Return by hand, from feedback/: 4104." in room.summary.remarks[-1]


def test_the_notebook_keeps_what_jupyter_would_strip(room, monkeypatch):
    plain = room._answer
    monkeypatch.setattr(room, "_answer", lambda *given: replace(plain(*given), markdown=r"$\frac{c}{y}$"))
    room.run(room.zip({"quillmara_4101_880_a.ipynb": notebook(essay="One.\nTwo.")}))
    [page] = returned(room, "feedback-provisional.zip").values()
    text = nbformat.reads(page.decode(), 4).cells[0].outputs[0].data["text/html"]
    assert r"$\frac{c}{y}$" in text and 'pre-wrap" class="prose">One.\nTwo.' in text
    assert "<mfrac>" in room.page("feedback/4101.html")


def test_moodle_gets_a_folder_each_whatever_the_form_of_the_download(room):
    download = {
        "week 1/Mara Quill_7001_assignsubmission_file/a.ipynb": notebook(essay="Risk."),
        "week 1/Noé Otera_7002_assignsubmission_file_/drafts/a.ipynb": notebook(rate=5),
        "week 1/Participant_7003_assignsubmission_file_my_a.pdf": "%PDF",
    }
    room.run(room.zip(download))
    for name, page in returned(room, "feedback-provisional.zip").items():
        _, participant, *rest = name.split("_")
        assert rest == ["assignsubmission", "file/feedback.html"]
        assert page.decode() == room.page(f"feedback/{participant}.html")
    room.write("out/marks.csv", "student,exercise,points\n7001,hw1.essay,2\n")
    room.run(room.zip(download))
    assert len(returned(room)) == 3 and not (room.out / "feedback-provisional.zip").exists()


def test_a_group_gets_one_page_unless_it_would_show_one_members_own_marks(room):
    roster = "id,name,group\n1,Ann Bell,Owls\n2,Zoe Cole,Owls\n"
    download = room.zip({"Owls_55_assignsubmission_file/a.ipynb": notebook()})
    room.run(download, roster=roster)
    [page] = returned(room).values()
    assert b"your group" in page and b"Ann" not in page
    room.write("out/policy.toml", '[adjustments]\n2 = { points = -1, reason = "Absent." }')
    room.run(download, roster=roster)
    assert not (room.out / "feedback.zip").exists()
    assert "Return by hand, from feedback/: 1, 2." in room.summary.remarks[0]


def test_work_given_to_another_student_does_not_go_back_to_the_uploader(room):
    room.write("out/whose.csv", "submission,student\n4102,4101\n")
    download = {"colezoe_4102_880_a.ipynb": notebook(), "daycy_4103_881_a.ipynb": notebook(rate=5)}
    room.run(room.zip(download), roster="id,name\n4101,Ann Bell\n4102,Zoe Cole\n4103,Cy Day\n")
    assert returned(room).keys() == {"daycy_4103_881_a.ipynb"}
