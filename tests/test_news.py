"""Finding, downloading and reading the news corpus, with an invented one in its place."""

import hashlib
import shutil
import threading
from pathlib import Path

import pytest

from bdlearn.checking.catalogue import built_in_sheets
from bdlearn.checking.sheets import building, lessons
from bdlearn.cli import main
from bdlearn.data import load_cut_labels, load_earnings_labels, load_news, load_word_lists, news
from bdlearn.support import course
from bdlearn.support.errors import BdlearnError

pytestmark = pytest.mark.slow  # importing NLTK
FILES = {
    "cats.txt": "test/30 crude ship\ntraining/4 earn\n",
    "test/30": " TARN TANKER DELAYED\n\n   TARN TANKER DELAYED\n  \n",
    "training/4": "NORVALE &lt;NVM> DOES WELL\n  Its shops sold\n      more kettles.\n",
}


def write_corpus(folder, zipped=False):
    for name, text in FILES.items():
        (folder / "reuters" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "reuters" / name).write_text(text)
    if zipped:
        shutil.make_archive(str(folder / "reuters"), "zip", folder, "reuters")
        shutil.rmtree(folder / "reuters")


@pytest.fixture
def data_folder(tmp_path, monkeypatch):
    """NLTK's only data folder. Its index is a file in there, because NLTK refuses servers on loopback."""
    import nltk.downloader

    (folder := tmp_path / "nltk_data").mkdir(mode=0o700)
    monkeypatch.setattr(nltk.data, "path", [str(folder)])
    monkeypatch.setattr(nltk.downloader.Downloader, "DEFAULT_URL", (folder / "index.xml").as_uri())
    news._stories.cache_clear()
    yield folder
    news._stories.cache_clear()


def publish(folder):
    write_corpus(folder / "server", zipped=True)
    archive = folder / "server/reuters.zip"
    content = archive.read_bytes()
    (folder / "index.xml").write_text(
        f'<nltk_data><packages><package id="reuters" url="{archive.as_uri()}" subdir="corpora" unzip="0" '
        f'size="{len(content)}" unzipped_size="{sum(map(len, FILES.values()))}" '
        f'checksum="{hashlib.md5(content).hexdigest()}"/></packages><collections/></nltk_data>'
    )
    return archive


@pytest.mark.parametrize("zipped", [False, True])
def test_a_copy_is_read_in_order_of_time_with_no_download(data_folder, zipped, capsys):
    write_corpus(data_folder / "corpora", zipped)
    load_news().loc[4, "topics"].append("changed")
    assert list(load_news().itertuples(name=None)) == [
        (4, "NORVALE <NVM> DOES WELL", "Its shops sold more kettles.", ["earn"], "training"),
        (30, "TARN TANKER DELAYED", "", ["crude", "ship"], "test"),
    ]
    assert news.corpus_folder() == data_folder and capsys.readouterr() == ("", "")


def test_first_use_downloads_it_and_shows_the_terms(data_folder, capsys):
    publish(data_folder)
    assert news.find_corpus() is None
    assert list(load_news().index) == [4, 30]
    assert "FOR RESEARCH PURPOSES ONLY" in capsys.readouterr().out
    assert (data_folder / "corpora/reuters.zip").is_file()


@pytest.mark.parametrize("fault", ["no index", "login page", "no file", "silence"])
def test_a_failed_download_says_where_to_put_a_copy_which_is_then_used(data_folder, fault, monkeypatch):
    ended = threading.Event()
    if fault == "login page":
        (data_folder / "index.xml").write_text("<html><p>Please sign in")
    elif fault == "no file":
        publish(data_folder).unlink()
    elif fault == "silence":
        monkeypatch.setattr(news, "INDEX_SECONDS", 0.01)
        monkeypatch.setattr("nltk.downloader.Downloader.info", lambda *_: ended.wait())
    with pytest.raises(BdlearnError, match="could not download") as error:
        load_news()
    ended.set()
    assert str(data_folder / "corpora" / "reuters.zip") in str(error.value) and news.ADDRESS in str(
        error.value
    )
    write_corpus(data_folder / "corpora", zipped=True)
    assert len(load_news()) == 2


@pytest.mark.parametrize("zipped", [False, True])
def test_a_damaged_copy_is_named(data_folder, zipped):
    write_corpus(data_folder / "corpora", zipped)
    if zipped:
        (data_folder / "corpora/reuters.zip").write_bytes(b"PK cut short")
    else:
        (data_folder / "corpora/reuters/test/30").unlink()
    with pytest.raises(BdlearnError, match="reuters.* cannot be read"):
        load_news()


def test_without_it_grading_stops_and_gives_no_marks(data_folder, tmp_path, capsys):
    (tmp_path / "class").mkdir()
    shutil.copy(course.ROOT / "solutions" / f"{news.NEWS_MODULE}.ipynb", tmp_path / "class/ann.ipynb")
    assert main(["grade", str(tmp_path / "class"), "--out", str(tmp_path / "marks")]) == 1
    assert "needs the Reuters corpus" in capsys.readouterr().err
    assert not list(tmp_path.rglob("gradebook.csv"))


def test_without_it_the_build_skips_that_module_by_name(data_folder, monkeypatch, capsys):
    built = []
    monkeypatch.setattr(building, "build", lambda sheets, *_: built.extend(sheet.id for sheet in sheets))
    monkeypatch.setattr(lessons, "build_lessons", lambda *_: None)
    assert main(["build", str(course.ROOT)]) == 0
    assert {sheet.id for sheet in built_in_sheets()} - set(built) == {news.NEWS_MODULE}
    assert f"{news.NEWS_MODULE}: skipped" in capsys.readouterr().out


def test_the_word_lists_disagree_on_business_terms():
    general, finance = load_word_lists().values()
    assert {"tax", "crude", "liability"} <= general["negative"] - finance["negative"]
    assert "board" in general["negative"]  # one of its numbered senses
    assert (len(finance["positive"]), len(finance["negative"])) == (354, 2355)


def test_our_labels_hold_only_numbers():
    for labels in (load_cut_labels(), load_earnings_labels()):
        assert labels.index.is_unique and all(kind.kind in "if" for kind in labels.dtypes)
    assert {file.name for file in Path(news.__file__).parent.glob("*.csv")} == {
        "news_cuts.csv",
        "news_earnings.csv",
    }
