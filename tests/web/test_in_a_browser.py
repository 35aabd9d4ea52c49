import polars as pl
import pytest
from playwright.sync_api import expect

from entourage.db.store import Store
from tests.support.browser import explorer, overflows
from tests.support.cast import MARKUP, fill_with_cast
from tests.support.crowds import fill

PAGES = ["", "celebrities?name=bold", "celebrities", "celebrities/Q4", "review", "docs"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    path = tmp_path_factory.mktemp("site") / "store.db"
    with Store(path, create=True) as store:
        fill_with_cast(store)
        fill(store, 100)
    with explorer(path) as address:
        yield address


def names(page):
    return page.locator("tbody th a")


def tab_to(page, text):
    for _ in range(120):
        page.keyboard.press("Tab")
        focused = page.locator(":focus")
        if (focused.get_attribute("aria-label") or focused.inner_text()).startswith(text):
            return
    pytest.fail(f"The keyboard never reached {text!r}")


def test_a_bar_of_the_overview_leads_to_those_it_counts(page, site):
    page.goto(site)
    expect(page.locator("figure h2")).to_have_text(
        ["Age", "Gender", "Famous for", "Coverage", "Accounts"]
    )
    bar = page.get_by_role("row", name="50+")
    count = bar.locator(".number").first.inner_text()
    assert bar.locator("rect").bounding_box()["width"] > 50
    bar.get_by_role("link").click()
    expect(page.locator("#total")).to_have_text(f"{count} celebrities")


def test_markup_in_names_and_searches_stays_text(page, site):
    page.goto(site + "celebrities")
    page.get_by_label("Name or handle").fill(MARKUP)
    page.get_by_role("button", name="Search").click()
    expect(page.get_by_label("Name or handle")).to_have_value(MARKUP)
    expect(names(page)).to_have_text([MARKUP])
    injected = page.locator("main").locator("img, b, i, script")
    expect(injected).to_have_count(0)
    names(page).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    expect(page).to_have_title(f"{MARKUP} · Entourage")
    expect(page.get_by_text("<i>tag</i>")).to_be_visible()
    expect(injected).to_have_count(0)


def test_facets_fields_and_sorting_add_up_and_the_download_follows(page, site):
    page.goto(site + "celebrities")
    page.get_by_role("link", name="Music").click()
    page.get_by_role("link", name="Acting").click()
    page.get_by_label("Occupation").fill("actor")
    page.get_by_role("button", name="Apply").click()
    expect(names(page)).to_have_text(["Zoë Marsh", "adam Reed"])
    page.get_by_role("link", name="Name", exact=True).click()
    expect(names(page)).to_have_text(["adam Reed", "Zoë Marsh"])
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert pl.read_csv(download.value.path())["wikidata"].to_list() == ["Q2", "Q1"]
    page.get_by_role("link", name="Remove Famous for: Acting").click()
    expect(names(page)).to_have_text(["Zoë Marsh"])


def test_paging_reaches_everyone_once(page, site):
    page.goto(site + "celebrities")
    seen = []
    for number in (1, 2, 3):
        expect(page.get_by_text(f"Page {number} of 3")).to_be_visible()
        seen += names(page).evaluate_all("links => links.map(link => link.href)")
        if number < 3:
            page.get_by_role("link", name="Next").click()
    assert len(set(seen)) == len(seen) == 106


@pytest.mark.parametrize("width", [320, 1280])
def test_the_keyboard_alone_filters_and_opens_a_celebrity(page, site, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(site)
    tab_to(page, "Name or handle")
    page.keyboard.type("robin")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    if width == 320:
        tab_to(page, "Filters")
        page.keyboard.press("Enter")
    for link in ("Person", "Robin Vale"):
        tab_to(page, link)
        with page.expect_navigation():
            page.keyboard.press("Enter")
    expect(page.get_by_text("1 he/him/his and 12 she/her/hers")).to_be_visible()


@pytest.mark.parametrize("width", [320, 720, 1000])
def test_no_page_scrolls_sideways(page, site, width):
    page.set_viewport_size({"width": width, "height": 800})
    for path in PAGES:
        page.goto(site + path)
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert not overflows(page), path
