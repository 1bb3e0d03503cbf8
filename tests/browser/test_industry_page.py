import re

import pytest
from app import photograph, start_app, visit
from lab import PATIENCE
from playwright.sync_api import expect

from bdlearn.data import load_nace, load_nace_titles

TINY = "google/bert_uncased_L-2_H-128_A-2"
TRAINING = 4 * PATIENCE * 1000  # the first one also imports most of Hugging Face
MARKED_UP = "**Farms** <img src=x> ![x](y)"


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("industry")
    (folder / ".bdlearn").mkdir()
    return folder


@pytest.fixture(scope="module")
def address(workspace):
    with start_app("industry", workspace, "--encoder", TINY) as running:
        yield running


def train(page, content):
    page.get_by_role("tab", name="Train on your own codes").click()
    with page.expect_response(
        lambda response: "upload_file" in response.url and response.request.method == "PUT"
    ):
        page.locator("input[type=file]").set_input_files(
            {"name": "a.csv", "mimeType": "text/csv", "buffer": content}
        )
    page.get_by_role("button", name="Train and save").click()


def suggest(page, description):
    page.get_by_role("tab", name="Suggest").click()
    page.get_by_label("What does the firm do?").fill(description)
    page.get_by_role("button", name="Suggest codes").click()
    return page.locator("table.codes:visible tbody tr")


def test_from_no_model_to_suggestions(browser, address, workspace):
    nace = load_nace().query("division in ['01', '10', '43', '47', '64', '85']").sample(200, random_state=0)
    titles = load_nace_titles().to_dict() | {"01": MARKED_UP}
    table = nace.assign(code=nace["division"], title=nace["division"].map(titles))
    content = table[["description", "code", "title"]].to_csv(index=False, sep=";").encode()
    with visit(browser, address) as page:
        expect(page.get_by_text("You have no model yet")).to_be_visible()
        train(page, b"description,kind\nbank,64\n")
        expect(page.get_by_text('a.csv has no "code" column')).to_be_visible()
    with visit(browser, address) as page:
        train(page, content)
        expect(page.get_by_text("Learnt 6 codes from 200 rows")).to_be_visible(timeout=TRAINING)
        photograph(page, "trained")
        expect(page.get_by_text("Always the commonest codes")).to_be_visible()
        saved = (workspace / "models" / "my-codes" / "head.safetensors").stat().st_mtime_ns
        page.get_by_role("button", name="Train and save").click()
        expect(page.get_by_text("You have a model called my-codes already")).to_be_visible()
        assert (workspace / "models" / "my-codes" / "head.safetensors").stat().st_mtime_ns == saved

        rows = suggest(page, "We are engaged in growing of wheat, jo@farm.example")
        expect(rows).to_have_count(5)
        assert rows.first.locator("td").all_inner_texts()[:2] == ["01", MARKED_UP]
        expect(page.get_by_text("Read as: growing of wheat")).to_be_visible()
        suggest(page, "a family firm since long ago " * 90 + "growing wheat")
        expect(page.get_by_text(re.compile("^Not read: .* growing wheat$"))).to_be_visible()
        photograph(page, "long")
        suggest(page, "020 7946 0000")
        expect(page.get_by_text("Describe the work in a few words")).to_be_visible()


def test_the_lessons_model_is_served_while_another_is_trained(browser, address, workspace, monkeypatch):
    from bdlearn.industry.coder import Coder
    from bdlearn.industry.saving import save_coder

    monkeypatch.chdir(workspace)
    coder = Coder(TINY, load_nace_titles()[["03", "65"]])
    folder = save_coder(coder.fit_head(coder.embed(["sea fishing", "life insurance"]), ["03", "65"]), "nace")
    try:
        with visit(browser, address) as page:
            expect(suggest(page, "fishing at sea").first).to_contain_text("Fishing and aquaculture")
            page.get_by_role("tab", name="Train on your own codes").click()
            page.get_by_label("Name for the model").fill("second")
            table = load_nace()[["description", "division"]].rename(columns={"division": "code"})
            train(page, table.sample(400, random_state=0).to_csv(index=False).encode())
            expect(page.get_by_text("Learnt 6 codes")).to_have_count(0)
            suggest(page, "life insurance")
            expect(page.get_by_text("Read as: life insurance")).to_be_visible(timeout=TRAINING)
            page.reload()
            page.get_by_role("tab", name="Train on your own codes").click()
            expect(page.get_by_text("codes from 400 rows")).to_be_visible(timeout=TRAINING)
            assert (workspace / "models" / "second" / "codes.json").is_file()
    finally:
        folder.rename(workspace / "put-away")
