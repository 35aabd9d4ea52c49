"""docs/store.md against a real store."""

import re
from pathlib import Path

import pytest
from sqlalchemy import text

from entourage.db.store import Store
from entourage.db.views import VIEWS

PAGE = (Path(__file__).parents[2] / "docs/store.md").read_text(encoding="utf-8")


def test_each_recipe_gives_the_right_rows(cast):
    with Store(cast) as store, store.connect() as connection:
        women, behind, shares, several, unmatched, parties = (
            connection.execute(text(recipe)).all()
            for recipe in re.findall(r"```sql\n(.*?)```", PAGE, re.DOTALL)
        )
    assert women == [("Zoë Marsh", 900_000)]
    assert behind[0] == ("adam_reed", "adam Reed", "23-29", "male", "Acting")
    assert shares[0] == ("Music", 2, 50)
    assert several == [("Zoë Marsh", 2)]
    assert unmatched == [("twins", "ambiguous", 80_000), ("nobody", "not_found", 15_000)]
    assert parties == [("Democratic Party", 1, 70_000), ("Social Democratic Party", 1, 50_000)]


@pytest.mark.parametrize("view", VIEWS)
def test_every_column_is_described(view):
    section = PAGE.split(f"### The `{view}` view")[1].split("\n#")[0]
    described = re.findall(r"^\| `(\w+)` \|", section, re.MULTILINE)
    assert described == VIEWS[view].selected_columns.keys()
