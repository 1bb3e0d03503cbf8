import re

import pandas as pd
import pytest
from app import photograph, settle, start_app, visit
from lab import PATIENCE
from playwright.sync_api import expect

from bdlearn.data import simulate_part_costs

MARKUP = "=![x](x.png) <b>M8</b>"


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with start_app("costs", tmp_path_factory.mktemp("costs")) as running:
        yield running


@pytest.fixture
def page(browser, address):
    with visit(browser, address, height=1900) as opened:
        yield opened


def upload(page, name, content):
    page.locator("input[type=file]").set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": content}
    )


def choose(page, label, option):
    settle(page)
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option).click()


def figure(page, label):
    return page.get_by_test_id("stMetric").filter(has_text=label).get_by_test_id("stMetricValue")


def download(page, label):
    settle(page)
    with page.expect_download() as started:
        page.get_by_role("button", name=label).click()
    return started.value.path()


def test_the_sample_is_screened_and_downloaded(page):
    expect(page.get_by_text("Use the sample")).to_be_visible()
    photograph(page, "start")
    page.get_by_text("Use the sample").click()
    expect(figure(page, "Parts judged")).to_have_text(
        re.compile(r"7\d\d"), timeout=4 * PATIENCE * 1000
    )  # 768 searches
    expect(page.get_by_test_id("stVegaLiteChart")).to_have_count(2)
    photograph(page, "sample")
    tidy = pd.read_csv(download(page, "Tidy table"))
    assert len(tidy) == len(simulate_part_costs())
    expect(figure(page, "Parts flagged")).to_have_text(str(tidy.query("status == 'above'")["part"].nunique()))


def test_a_buyers_file_is_asked_about_filtered_and_reported(page):
    rows = [
        f"{part};01/{month:02}/2025;{cost}"
        for month in range(1, 13)
        for part, cost in [
            ("007", "12,50" if month == 11 else "10,00"),
            (MARKUP, "6,00" if month >= 10 else "5,00"),
        ]
    ]
    lines = ["Purchases", "Item;Date;Unit price;Boxes", *(f"{row};2" for row in rows), "Average;;7,50;"]
    upload(page, "costs.csv", "\n".join(lines).encode())
    expect(page.get_by_text("could be February 2025 (day first) or January 2025")).to_be_visible()
    photograph(page, "question")
    choose(page, "Choose the dates", "day first")
    expect(page.get_by_text("Columns left out: Boxes (column 4)")).to_be_visible()
    expect(page.get_by_text("Left out of the file: 2")).to_be_visible()
    settle(page)
    expect(page.get_by_test_id("stMetric")).to_have_count(0)
    photograph(page, "reading")
    page.get_by_role("button", name="Screen these costs").click()
    expect(figure(page, "Sum at stake")).to_have_text("5.50")
    choose(page, "Choose the quantity", "Boxes")
    expect(page.get_by_test_id("stMetric")).to_have_count(0)
    page.get_by_role("button", name="Screen these costs").click()
    expect(figure(page, "Sum at stake")).to_have_text("11.00")
    choose(page, "Parts", MARKUP)
    page.mouse.click(700, 80)  # closes the list
    expect(figure(page, "Sum at stake")).to_have_text("6.00")
    expect(page.get_by_text("Likely reason: level shift")).to_be_visible()
    settle(page)
    page.get_by_test_id("stSlider").filter(has_text="Period").get_by_role("slider").first.press("ArrowRight")
    expect(figure(page, "Sum at stake")).to_have_text("4.00")
    assert page.locator("img[src='x.png'], b:text-is('M8')").count() == 0
    photograph(page, "filtered")
    flags = pd.read_excel(download(page, "Report"), dtype={"part": str})
    assert flags[["part", "reason"]].to_numpy().tolist() == [[MARKUP, "level shift"], ["007", "one-off"]]


def test_a_stray_date_gives_no_all_clear(page):
    rows = [f"{part},2025-{month:02},5" for month in range(1, 13) for part in "AB"]
    upload(page, "costs.csv", "\n".join(["part,month,cost", *rows, "A,2026-11,5"]).encode())
    expect(page.get_by_text("Left out of the review: 1")).to_be_visible()
    page.get_by_role("button", name="Screen these costs").click()
    expect(page.get_by_text("Reviewed: October 2025 to December 2025")).to_be_visible()
    expect(page.get_by_text("this is no all-clear")).to_be_visible()
    photograph(page, "stray")


def test_a_bad_file_gets_its_cause_as_plain_text(page):
    upload(page, "costs.csv", f"part,month,cost\nA,{MARKUP},5".encode())
    expect(page.get_by_text(f'first in row 2: "A", "{MARKUP}"')).to_be_visible()
    expect(page.get_by_test_id("stException")).to_have_count(0)
    photograph(page, "error")
