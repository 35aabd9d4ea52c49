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
        shares, behind = (
            connection.execute(text(recipe)).all()
            for recipe in re.findall(r"```sql\n(.*?)```", PAGE, re.DOTALL)
        )
    assert behind[0] == ("adam_reed", "adam Reed", "23-29", "male", "Acting")
    assert shares[0] == ("Music", 2, 50)


@pytest.mark.parametrize("view", VIEWS)
def test_every_column_is_described(view):
    section = PAGE.split(f"### The `{view}` view")[1].split("\n#")[0]
    first_cells = re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)
    described = re.findall(r"\w+", " ".join(first_cells))
    assert described == VIEWS[view].selected_columns.keys()
