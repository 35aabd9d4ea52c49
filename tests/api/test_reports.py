from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest
from playwright.sync_api import expect

from entourage import api
from entourage.classify.audience.results import Audience, Counts, Share
from entourage.classify.evaluation.evaluation import Evaluation
from entourage.classify.model.model import Provenance
from entourage.core.errors import ExportError
from tests.support.browser import overflows
from tests.support.cast import MARKUP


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
    roc_auc=0.9,
    majority_accuracy=0.6,
    calibration_error=0.02,
    procedure="10-fold cross-validation",
    training=TRAINING,
    confusion=CONFUSION,
    per_class=table("class users precision recall", ("female", 40, 0.83, 0.75)),
    calibration=table("confidence accuracy users", (0.6, 0.4, 20), (None, None, 0), (0.9, 1.0, 80)),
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
    notices=("The store was empty.",),
)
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
    by="country",
    breakdown=table(
        "value users class estimate low high note",
        ("NZ", 195, "female", 0.7, 0.6, 0.8, None),
        ("(other)", None, "female", None, None, None, "under ten people"),
    ),
    followed=table(
        "facet value follows share",
        ("famous_for", "Art", 10, 0.25),
        ("famous_for", "Music", 30, 0.75),
        ("age_bucket", "<23", 40, 1.0),
        ("gender", "female", 40, 1.0),
    ),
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
    assert "None" not in page.inner_text("body")


def test_an_evaluation_report(page):
    open_report(page, EVALUATION)
    expect(page.locator(".lead")).to_contain_text("84.0% of 100 users")
    matrix = page.get_by_role("table", name="Confusion matrix", exact=True)
    expect(matrix.get_by_role("row", name="Labelled female")).to_contain_text("10 25.0%")
    expect(page.get_by_role("row", name="celebrities")).to_contain_text("No follows")
    expect(page.get_by_text(MARKUP)).to_be_visible()
    expect(page.get_by_text("The store was empty.")).to_be_visible()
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
        "An estimated 70.0% female and 30.0% male. There was evidence for 190 of the 210 users."
    )
    row = page.get_by_role("row", name="Female").first
    expect(row).to_contain_text("60.0–80.0%")
    track, band = (row.locator(part).bounding_box() for part in (".track", ".band"))
    assert (band["x"] - track["x"]) / track["width"] == pytest.approx(0.6, abs=0.01)
    assert band["width"] / track["width"] == pytest.approx(0.2, abs=0.01)
    categories = page.get_by_role("table", name="by category").get_by_role("rowheader")
    expect(categories).to_have_text(["Music", "Art"])


@pytest.mark.parametrize("estimate", [0.7, None])
def test_a_withheld_interval_is_not_drawn_and_says_why(page, estimate):
    bare = {"training": None, "breakdown": None, "followed": AUDIENCE.followed.clear()}
    shares = {"female": Share(estimate)}
    open_report(page, replace(AUDIENCE, shares=shares, withheld="too few posts", **bare))
    expect(page.get_by_text("Too few posts")).to_be_visible()
    expect(page.locator(".band, circle")).to_have_count(0)


def test_a_report_must_be_html():
    with pytest.raises(ExportError, match=r"\.html"):
        api.write_report(AUDIENCE, "report.pdf")
