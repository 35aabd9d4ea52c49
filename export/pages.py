"""What the reports and the explorer's pages share: templates, a style sheet and number formats."""

from datetime import datetime
from importlib.resources import files

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined


def environment(*packages: str) -> Environment:
    """Escapes everything. Templates come from these packages' `templates` folders, then ours."""
    templates = Environment(
        loader=ChoiceLoader([PackageLoader(name) for name in (*packages, "entourage.export")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {each.__name__: each for each in (day, number, percent, sentence, words)}
    return templates


def style_sheet(name: str) -> str:
    return (files("entourage.export") / f"static/{name}.css").read_text(encoding="utf-8")


def day(moment: datetime | None) -> str:
    return f"{moment.day} {moment:%B %Y}" if moment else ""


def number(value: float | None) -> str:
    return "" if value is None else f"{value:,}"


def percent(share: float | None, digits: int = 1) -> str:
    return "" if share is None else f"{share:.{digits}%}"


def sentence(text: object) -> str:
    """With a capital first, and the rest untouched."""
    return str(text)[:1].upper() + str(text)[1:]


def words(name: object) -> str:
    """A column's or a value's name, as a heading."""
    return sentence(name).replace("_", " ")
