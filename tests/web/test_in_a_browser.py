import polars as pl
import pytest
from playwright.sync_api import expect

from entourage import api
from entourage.db.store import Store
from tests.support.browser import explorer, follow, overflows
from tests.support.cast import MARKUP, fill_with_cast
from tests.support.crowds import fill, insert, rows_of

PAGES = ["", "celebrities", "celebrities?name=bold", "celebrities?name=long", "review", "docs"]
PAGES += ["celebrities/Q4", "celebrities/Q8"]
BROKEN_WORDS = """() => [...document.querySelectorAll("main bdi")].flatMap(({firstChild: text}) =>
  [...text.data.matchAll(/(?<!\\S)\\w{1,20}(?!\\S)/g)].filter(word => {
    const range = new Range();
    range.setStart(text, word.index);
    range.setEnd(text, word.index + word[0].length);
    return range.getClientRects().length > 1;
  }).map(word => word[0]))"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    path = tmp_path_factory.mktemp("site") / "store.db"
    with Store(path, create=True) as store:
        fill_with_cast(store)
        fill(store, 100)
        insert(store, rows_of("Q8", f"Schwarzenegger {'Long' * 40}", f"x:{'long' * 30}"))
    with explorer(path) as address:
        yield address


def names(page):
    return page.locator("tbody th a")


def tab_to(page, text):
    for _ in range(120):
        page.keyboard.press("Tab")
        focused = page.locator(":focus")
        name = focused.get_attribute("aria-label") or focused.get_attribute("value")
        if (name or focused.inner_text()).startswith(text):
            return
    pytest.fail(f"The keyboard never reached {text!r}")


def test_a_bar_of_the_overview_leads_to_those_it_counts(page, site):
    page.goto(site)
    expect(page.locator("figure h2")).to_have_text(
        ["Age", "Gender", "Famous for", "Country", "Party", "Coverage", "Accounts"]
    )
    bar = page.get_by_role("row", name="50+")
    count = bar.locator(".number").first.inner_text()
    assert bar.locator("rect").bounding_box()["width"] > 50
    box = bar.locator("rect").bounding_box()
    with page.expect_navigation():
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(page.locator("#total")).to_have_text(f"{count} celebrities")


def test_markup_in_names_and_searches_stays_text(page, site):
    page.goto(site + "celebrities")
    page.get_by_label("Name or handle").fill(MARKUP)
    follow(page.get_by_role("button", name="Search"))
    expect(page.get_by_label("Name or handle")).to_have_value(MARKUP)
    expect(names(page)).to_have_text([MARKUP])
    injected = page.locator("main").locator("img, b, i, script")
    expect(injected).to_have_count(0)
    follow(names(page))
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    expect(page).to_have_title(f"{MARKUP} · Entourage")
    expect(page.get_by_text("<i>tag</i>")).to_be_visible()
    expect(injected).to_have_count(0)


def test_facets_fields_and_sorting_add_up_and_the_download_follows(page, site):
    page.goto(site + "celebrities")
    page.get_by_role("checkbox", name="Music").check()
    page.get_by_role("checkbox", name="Acting").check()
    page.get_by_role("textbox", name="Occupation").fill("actor")
    follow(page.get_by_role("button", name="Apply"))
    expect(names(page)).to_have_text(["Zoë Marsh", "adam Reed"])
    follow(page.get_by_role("link", name="Name", exact=True))
    expect(names(page)).to_have_text(["adam Reed", "Zoë Marsh"])
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert pl.read_csv(download.value.path())["wikidata"].to_list() == ["Q2", "Q1"]
    follow(page.get_by_role("link", name="Remove Famous for: Acting"))
    expect(names(page)).to_have_text(["Zoë Marsh"])


def test_paging_reaches_everyone_once(page, site):
    page.goto(site + "celebrities")
    seen = []
    for number in (1, 2, 3):
        expect(page.get_by_text(f"Page {number} of 3")).to_be_visible()
        seen += names(page).evaluate_all("links => links.map(link => link.href)")
        if number < 3:
            follow(page.get_by_role("link", name="Next"))
    assert len(set(seen)) == len(seen) == 107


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
    tab_to(page, "person")
    page.keyboard.press("Space")
    for link in ("Apply", "Robin Vale"):
        tab_to(page, link)
        with page.expect_navigation():
            page.keyboard.press("Enter")
    expect(page.get_by_text("1 he/him/his and 12 she/her/hers")).to_be_visible()


def test_on_a_phone_the_form_keeps_what_was_typed_and_the_order_shows(page, site):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(site + "celebrities?sort=name&platform=twitter&platform=instagram")
    page.get_by_label("Name or handle").fill("marsh")
    page.get_by_label("Born from").fill("1900")
    page.get_by_label("Followers from").fill("10,000")
    page.get_by_role("checkbox", name="Female").check()
    follow(page.get_by_role("button", name="Apply"))
    expect(names(page)).to_have_text(["Zoë Marsh"])
    expect(names(page)).to_be_in_viewport()
    expect(page.get_by_role("checkbox", checked=True)).to_have_count(3)
    expect(page.get_by_label("Born from")).to_have_value("1900")
    expect(page.locator(".sort-links [aria-current]")).to_have_text("Nameascending")
    expect(page.locator(".sort-links .ascending")).to_be_visible()


@pytest.mark.parametrize(
    ("first", "fault"), [("soon", "'soon' is not a whole number"), ("2020", "range runs backwards")]
)
def test_a_bad_value_is_explained_beside_its_field(browser, site, first, fault):
    with browser.new_page() as page:
        page.goto(site + "celebrities?gender=female&born_to=2010")
        page.get_by_label("Born from").fill(first)
        follow(page.get_by_role("button", name="Apply"))
        expect(page.get_by_role("group", name="Born")).to_contain_text(fault)
        expect(page.get_by_label("Born from")).to_have_value(first)
        expect(page.get_by_label("Born from")).to_be_focused()
        expect(names(page)).to_have_count(0)
        follow(page.get_by_role("link", name="Search without it"))
        expect(page.get_by_label("Filters in use")).to_contain_text("Gender: female")


@pytest.mark.parametrize("width", [320, 710, 860, 1000, 1130])
def test_no_page_scrolls_sideways_or_breaks_an_ordinary_word(page, site, width):
    page.set_viewport_size({"width": width, "height": 800})
    for path in PAGES:
        page.goto(site + path)
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert not overflows(page), path
        assert page.evaluate(BROKEN_WORDS) == [], path


def test_back_does_not_show_somebody_who_was_forgotten(browser, store, db):
    fill_with_cast(store)
    # Not the `page` fixture, whose routing of requests turns the browser's cache off.
    with explorer(db) as site, browser.new_page() as page:
        page.goto(site + "celebrities")
        follow(page.get_by_role("link", name="Zoë Marsh"))
        follow(page.get_by_role("link", name="Overview"))
        api.forget("Q1", db=db)
        for heading in ("Not found", "Celebrities"):
            page.go_back(wait_until="commit")
            expect(page.locator("h1")).to_have_text(heading)
            expect(page.locator("main")).not_to_contain_text("Zoë")
