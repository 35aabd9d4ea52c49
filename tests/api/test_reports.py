from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest
from playwright.sync_api import expect

from entourage import api
from entourage.classify.audience.results import (
    Audience,
    Comparison,
    Counts,
    Difference,
    Overlap,
    Share,
)
from entourage.classify.evaluation.evaluation import Evaluation
from entourage.classify.model.model import Provenance
from entourage.core.errors import ExportError
from tests.support.browser import overflows
from tests.support.cast import MARKUP
from tests.support.people import named


def table(columns, *rows):
    return pl.DataFrame(rows, columns.split(), orient="row")


TRAINING = Provenance(
    corpus="train.zip",
    target="gender",
    label_origin="the corpus's gender column",
    class_counts={"female": 40, "male": 60},
    preset="default",
    groups=("words", "characters"),
    method="a linear SVM",
)
CONFUSION = table(
    "true predicted users",
    *[
        ("female", "female", 30),
        ("female", "male", 10),
        ("male", "female", 6),
        ("male", "male", 54),
    ],
)
EVALUATION = Evaluation(
    users=100,
    no_evidence=0,
    accuracy=0.84,
    accuracy_low=0.756,
    accuracy_high=0.899,
    balanced_accuracy=0.825,
    balanced_low=0.74,
    balanced_high=0.89,
    uneven=False,
    roc_auc=0.9,
    majority_accuracy=0.6,
    calibration_error=0.02,
    procedure="10-fold cross-validation",
    training=TRAINING,
    confusion=CONFUSION,
    per_class=table(
        "class users precision recall", ("female", 40, 0.83, 0.75), ("male", 60, 0.84, 0.9)
    ),
    calibration=table("confidence accuracy users", (0.6, 0.4, 20), (0.9, 1.0, 80)),
    coverage=table("min_confidence coverage accuracy", (0.5, 1.0, 0.84), (0.99, 0.0, None)),
    strongest_features=table(
        "class group feature weight", ("female", "words", MARKUP, 0.8), ("male", "words", "b", 0.4)
    ),
    by="country",
    errors=table("value class users error_rate", ("NZ", None, 100, 0.16)),
    ablation=table(
        "table configuration accuracy balanced_accuracy roc_auc note",
        ("groups", "words", 0.8, 0.79, 0.88, None),
        ("groups", "celebrities", None, None, None, "no follows"),
    ),
    paper_confusion=CONFUSION,
    predictions=table("user true predicted", ("private_person", "male", "male")),
    notices=("The store was empty. Give `db` or --as-of.",),
)
APART = "group facet value users share other_share"
AUDIENCE = Audience(
    corpus=MARKUP,
    target="gender",
    shares={"female": Share(0.7, 0.6, 0.8), "male": Share(0.3, 0.2, 0.4)},
    counts=Counts(read=210, left_out=10, declared=20, modelled=170, unknown=10),
    withheld=None,
    validated=False,
    validation_users=0,
    method="corrected for the classifier's errors",
    training=TRAINING,
    links="mention",
    interests=table(
        "facet value users share", ("celebrity", "bell_hooks", 50, 0.25), ("genre", MARKUP, 20, 0.1)
    ),
    by="country",
    breakdown=table(
        "value users class estimate low high note difference difference_low difference_high",
        ("NZ", 195, "female", 0.7, 0.6, 0.8, None, 0.2, 0.1, 0.3),
        ("(other)", None, "female", None, None, None, "Under ten people", None, None, None),
    ),
    distinctive=table(APART, ("NZ", "sport", "rugby", 78, 0.4, None)),
    followed=table(
        "facet value follows share",
        ("famous_for", "Art", 10, 0.25),
        ("famous_for", "Music", 30, 0.75),
        ("age_bucket", "<23", 40, 1.0),
        ("gender", "female", 40, 1.0),
    ),
    notices=(),
)
COMPARISON = Comparison(
    a=AUDIENCE,
    b=replace(AUDIENCE, corpus="theirs", shares={"female": Share(0.4, 0.3, 0.5)}, breakdown=None),
    difference={"female": Difference(0.3, 0.15, 0.45)},
    overlap=Overlap(None),
    distinctive=table(APART, ("b", "celebrity", MARKUP, 80, 0.4, 0.1)),
    notices=(),
)


def open_report(page, result):
    api.write_report(result, "report.html")
    page.set_viewport_size({"width": 320, "height": 800})
    page.goto(Path("report.html").resolve().as_uri())
    assert not overflows(page)
    expect(page.locator("img, b, script, link")).to_have_count(0)
    for heading in ("Data", "Method", "Limits"):
        expect(page.get_by_role("heading", name=heading, exact=True)).to_be_visible()
    for fault in ("None", "`", " 1 users"):
        assert fault not in page.inner_text("body")


def test_an_evaluation_report(page):
    open_report(page, EVALUATION)
    expect(page.locator(".lead")).to_contain_text("84.0% of 100 users")
    matrix = page.get_by_role("table", name="Confusion matrix", exact=True)
    expect(matrix.get_by_role("row", name="Labelled female")).to_have_text("Labelled female 30 10")
    expect(matrix.get_by_role("row", name="Labelled male")).to_contain_text("under 10")
    expect(page.get_by_role("row", name="celebrities")).to_contain_text("No follows")
    expect(page.get_by_text(MARKUP)).to_be_visible()
    expect(page.get_by_text("The store was empty.").locator("code")).to_have_text(["db", "--as-of"])
    assert "private_person" not in page.content()

    curve = page.locator(".curve").bounding_box()
    unsure, sure = (dot.bounding_box() for dot in page.locator(".curve circle").all())
    assert curve["y"] < sure["y"] < unsure["y"] < curve["y"] + curve["height"]
    assert unsure["x"] < sure["x"]


def test_an_evaluation_without_its_optional_parts(page):
    absent = dict.fromkeys(["roc_auc", "by", "errors", "ablation", "paper_confusion"])
    open_report(page, replace(EVALUATION, **absent))
    expect(page.get_by_text("Not run")).to_be_visible()


def test_an_audience_report_draws_its_intervals_to_scale(page):
    open_report(page, AUDIENCE)
    expect(page.locator(".lead")).to_have_text(
        "An estimated 70.0% female (95% interval 60.0% to 80.0%) and 30.0% male (20.0% to 40.0%). "
        "There was evidence for 190 of the 210 users."
    )
    row = page.get_by_role("row", name="Female").first
    expect(row).to_contain_text("60.0–80.0%")
    track, band = (row.locator(part).bounding_box() for part in (".track", ".band"))
    assert (band["x"] - track["x"]) / track["width"] == pytest.approx(0.6, abs=0.01)
    assert band["width"] / track["width"] == pytest.approx(0.2, abs=0.01)
    expect(page.get_by_role("row", name="bell_hooks")).to_contain_text("50 25.0%")
    expect(page.get_by_text("The users who mention each.")).to_be_visible()
    expect(page.get_by_text("More female than the rest: +20.0 points")).to_be_visible()
    expect(page.get_by_text("rugby (40.0% against few)")).to_be_visible()


def test_an_audience_of_one_gets_no_chart_and_is_told_why(page):
    open_report(page, api.audience(named(1, 0)))
    expect(page.locator(".lead")).to_have_text("No share could be estimated for 1 user.")
    expect(page.get_by_text("fewer than 10 people")).to_be_visible()
    expect(page.locator(".band, circle")).to_have_count(0)


def test_a_comparison_leads_with_the_difference_and_its_interval(page):
    open_report(page, COMPARISON)
    expect(page.locator(".lead")).to_contain_text("+30.0 points (95% interval +15.0 to +45.0)")
    expect(page.get_by_role("table", name="What sets B apart")).to_contain_text(MARKUP)
    expect(page.locator(".figures")).to_contain_text("In bothunder 10")


def test_uneven_classes_lead_with_balanced_accuracy_on_a_phone_too(page):
    open_report(page, replace(EVALUATION, uneven=True))
    expect(page.locator(".lead")).to_contain_text("Balanced accuracy was 82.5% (95% interval 74.0%")
    expect(page.locator(".figures dd").first).to_have_text("82.5%")
    expect(page.get_by_role("cell", name="79.0%")).to_be_visible()


@pytest.mark.parametrize("classes", [8, 50])
def test_a_large_matrix_breaks_no_number_and_fits_on_paper(page, classes):
    names = [f"class {n}" for n in range(classes)]
    cells = ((a, b, 258 if a == b else 12) for a in names for b in names)
    per_class = table("class users precision recall", *((n, 300, 0.5, 0.5) for n in names))
    confusion = table("true predicted users", *cells)
    open_report(page, replace(EVALUATION, confusion=confusion, per_class=per_class))
    lines = page.locator(".several strong").evaluate_all(
        "numbers => numbers.map(each => each.getClientRects().length)"
    )
    assert set(lines) == {1}
    if classes == 8:
        page.set_viewport_size({"width": 390, "height": 800})
        assert page.locator(".scrolls").first.evaluate("box => box.scrollWidth <= box.clientWidth")
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 718 if classes <= 20 else 980, "height": 1000})
    assert not overflows(page)


@pytest.mark.parametrize("result", [AUDIENCE, COMPARISON, EVALUATION])
def test_a_notebook_shows_the_report_in_a_frame_of_its_own(page, result):
    assert type(result) is getattr(api, type(result).__name__)
    page.set_content(result._repr_html_())
    lead = page.frame_locator("iframe").locator(".lead")
    expect(lead).to_contain_text("95% interval")
    expect(lead).to_have_css("color", "rgb(89, 98, 116)")


def test_a_report_must_be_html():
    with pytest.raises(ExportError, match=r"\.html"):
        api.write_report(AUDIENCE, "report.pdf")
