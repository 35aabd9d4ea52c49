"""Learns what single words say of gender, from open lists of first names and surnames."""

import pkgutil
from importlib import import_module
from pathlib import Path

import faker.providers.person
import nomquamgender
import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from entourage.classify.names.parsing import ENDING, surname_marked, titles
from entourage.classify.names.vocabulary import (
    NGRAM_BITS,
    STEPS,
    WORD_WEIGHTS,
    NameVocabulary,
    hashes,
    keys_of,
    ngram_buckets,
)
from entourage.classify.profiles.text import romanised, spelt
from entourage.classify.wordlists import english_words, read_sections

_BEARERS = pl.Schema(
    {
        "name": pl.String,
        "people": pl.Float64,
        "female": pl.Float64,
        "role": pl.String,
        "country": pl.String,
    }
)
"""How many ``people`` bear a name as their given name or surname, and the share of women."""
_WORD = r"\p{L}[\p{L}\p{M}]*"
_COUNTRIES = {
    "Czech Republic": "CZ",
    "Denmark": "DK",
    "Finland": "FI",
    "France": "FR",
    "Germany": "DE",
    "Italy": "IT",
    "Mexico": "MX",
    "Netherlands": "NL",
    "Norway": "NO",
    "Poland": "PL",
    "Spain": "ES",
    "Sweden": "SE",
    "Turkey": "TR",
    "UK": "GB",
    "United States of America": "US",
}
_FAKER_LISTS = {
    "first_names_female": (3, 1, "given"),
    "first_names_male": (3, 0, "given"),
    "last_names": (1, None, "surname"),
    "last_names_female": (1, 1, "surname"),
    "last_names_male": (1, 0, "surname"),
    "middle_names_female": (1, 1, "surname"),
    "middle_names_male": (1, 0, "surname"),
}
_SHORT_FORMS = Path(__file__).with_name("data") / "short_forms.txt"
_SHORTENING = 0.1
"""The share of a name's bearers who go by each of its short forms."""
_SUREST = 4.5
_ELSEWHERE = 3
"""How many countries' worth of people bear a name in the way that the whole world does."""

_TERM, _PEOPLE, _FEMALE = pl.col("term"), pl.col("people"), pl.col("female")
_BY_GENDER = pl.col("gender").replace_strict({"female": 1.0, "male": 0.0, "unisex": 0.5})


def wikidata_people(data: Path) -> pl.DataFrame:
    """Each spelling of a name. The last digit of the person's id gives its ``part``.

    Six digits teach the ``words``, two the ``stack``, and two are kept as a ``test``.
    """
    people = pl.read_csv(data / "names" / "wikidata.csv.gz")
    people = people.with_columns(pl.col("name").str.replace(r"\s*\(.*", ""))
    # These are test sets too, so nobody in them is learned from.
    tests = "congress/users.csv", "bundestag/users.csv.gz", "names/authors.csv.gz"
    names = pl.concat(
        pl.read_csv(data / test, columns=["name"])["name"] for test in tests
    ).str.to_lowercase()
    tested = pl.col("name").str.to_lowercase().is_in(names.implode()).any().over("person")
    parts = dict(enumerate(["words"] * 6 + ["stack"] * 2 + ["test"] * 2))
    part = pl.col("person").str.tail(1).cast(pl.Int8).replace_strict(parts)
    return people.with_columns(part=part).filter((part == "test") | ~tested)


def fit_vocabulary(data: Path) -> NameVocabulary:
    sources = [*_lists(data), _faker(), _local_names(), _wikidata(wikidata_people(data))]
    bearers = _with_terms(
        pl.concat([pl.DataFrame(schema=_BEARERS), *sources], how="diagonal_relaxed")
    )
    given, surnames = (_pooled(bearers.filter(role=role)) for role in ("given", "surname"))
    given = _pooled(pl.concat([given, _short_forms(given)]))
    english = _english()

    taught = given.filter(~pl.col("compound") | (_PEOPLE >= 5))
    lean = _fit_ngrams(taught, _FEMALE, _PEOPLE.log1p().clip(0, 5), C=0.15)
    gendered = _pooled(bearers.filter(role="surname").drop_nulls("female"))
    surname_lean = _fit_ngrams(gendered, _FEMALE, _PEOPLE.sqrt())
    common = given.filter(~pl.col("compound"), (_PEOPLE >= 20) | _TERM.str.contains("[^a-z]"))
    others = pl.concat([surnames["term"], english["term"].head(30_000)]).to_frame()
    roles = pl.concat([common.select("term", given=1.0), others.with_columns(given=0.0)])
    like_given = _fit_ngrams(roles, pl.col("given"), pl.lit(1.0))

    # A name's letters count as one more bearer. It needs no weight if it has no more to say.
    rows, buckets = ngram_buckets(given["term"])
    given = given.with_columns(guess=expit(np.bincount(rows, lean[buckets])))
    given = given.with_columns(female=(_FEMALE * _PEOPLE + pl.col("guess")) / (_PEOPLE + 1))
    telling = (_FEMALE - pl.col("guess")).abs() > 0.15
    given = given.filter(
        (_PEOPLE > 2) | (telling & ~pl.col("compound")) | _TERM.str.contains("[^a-z]")
    )
    weights = [
        given.select("term", lean=_log_odds(_FEMALE), given=_PEOPLE.log1p()),
        surnames.select("term", surname=_PEOPLE.log1p()),
        english.select("term", english=(pl.col("count") / 1_000).log1p()),
        _shifts_by_ending(bearers, given),
    ]
    table = pl.concat(weights, how="diagonal").group_by("term").agg(pl.all().sum())
    # Where two words share a key, the commoner keeps it.
    table = table.with_columns(key=keys_of(hashes(table["term"])))
    table = table.sort("key", pl.max_horizontal(WORD_WEIGHTS[1:]), "term")
    table = table.unique("key", keep="last", maintain_order=True)
    words = np.pad(table.select(WORD_WEIGHTS).to_numpy().T, ((0, 0), (0, 1)))
    ngrams = np.array([lean, surname_lean, like_given]) * STEPS
    return NameVocabulary(table["key"].to_numpy(), _quantised(words), _quantised(ngrams))


def _lists(data: Path) -> list[pl.DataFrame]:
    def read(name: str) -> pl.DataFrame:
        return pl.read_csv(data / "names" / "lists" / f"{name}.csv.gz")

    lists = [
        _nomquamgender(data),
        read("wgnd1").select("name", people=1, female=(pl.col("trend").sign() + 1) / 2),
        read("uci").select("name", people="count", female=_BY_GENDER),
        read("wikidata-given").select("name", people=2, female=_BY_GENDER),
        read("wikidata-counts").select("name", "country", people="count", female=_BY_GENDER),
    ]
    return [each.with_columns(role=pl.lit("given")) for each in lists]


def _nomquamgender(data: Path) -> pl.DataFrame:
    """Some of its sources count nobody, so each source stands for one more bearer."""
    rows = [(name, *facts) for name, facts in nomquamgender.dump().items()]
    schema = {"name": str, "sources": int, "people": float, "female": float}
    listed = pl.DataFrame(rows, schema, orient="row")
    # It holds all but one of the first names of the authors, who are a test set, so they seem to
    # be among its sources. Their names are left out where few other sources have them.
    authors = pl.read_csv(data / "names" / "authors.csv.gz")["name"].str.extract_all(_WORD)
    starts = romanised(pl.concat(authors.list.head(size).list.join("") for size in (1, 2, 3)))
    tested = pl.col("name").str.replace_all("[^a-z]", "").is_in(starts.implode())
    kept = listed.filter(~tested | (pl.col("sources") > 2))
    return kept.select("name", _PEOPLE + pl.col("sources"), "female")


def _faker() -> pl.DataFrame:
    rows = []
    for locale in pkgutil.iter_modules(faker.providers.person.__path__):
        provider = import_module(f"faker.providers.person.{locale.name}").Provider
        for attribute, facts in _FAKER_LISTS.items():
            names = getattr(provider, attribute, ())
            if "_" in locale.name and not isinstance(names, property):
                rows += [(name, *facts, locale.name[-2:]) for name in names]
    names = pl.DataFrame(rows, _BEARERS, orient="row").unique(maintain_order=True)
    # No list has Chinese surnames as they are written abroad.
    chinese = names.filter(pl.col("country").is_in(["CN", "TW"]), role="surname")
    return pl.concat([names, chinese.with_columns(romanised(chinese["name"]))])


def _local_names() -> pl.DataFrame:
    sections = read_sections(Path(__file__).with_name("data") / "local_names.txt")
    rows = [
        (name, 300, float(heading.endswith(".female")), "local", heading[:2].upper())
        for heading, names in sections.items()
        for name in names
    ]
    return pl.DataFrame(rows, _BEARERS, orient="row")


def _short_forms(given: pl.DataFrame) -> pl.DataFrame:
    """Registers count the few who were christened Jess, and not the Jessicas who go by it."""
    entries = [entry.split("=") for line in read_sections(_SHORT_FORMS).values() for entry in line]
    rows = [(short, full) for short, names in entries for full in names.split(",")]
    forms = pl.DataFrame(rows, ["short", "term"], orient="row").join(given, on="term")
    shortened = forms.with_columns(_PEOPLE * _SHORTENING, term="short", compound=False)
    return shortened.select(given.columns)


def _wikidata(people: pl.DataFrame) -> pl.DataFrame:
    """The first name and the surname of each. A name of one word counts as a first name."""
    name = pl.col("name")
    words = name.str.extract_all(_WORD)
    several = words.list.len() > 1
    backwards = several & name.str.contains(r"^\S+,")
    first, second, last = (words.list.get(at, null_on_oob=True) for at in (0, 1, -1))
    people = people.with_columns(surname_marked(people["name"]))
    parts = people.filter(part="words").select(
        pl.col("country").replace_strict(_COUNTRIES, default=None),
        female=_BY_GENDER,
        people=1,
        given=pl.when(backwards).then(second).otherwise(first),
        surname=pl.when(backwards).then(first).when(several).then(last),
    )
    kept = ["country", "female", "people"]
    return parts.unpivot(index=kept, variable_name="role", value_name="name").drop_nulls("name")


def _english() -> pl.DataFrame:
    """With the titles, which handles hold more often than prose does."""
    listed = [word for words in titles().values() for word in words]
    words = [english_words(), pl.DataFrame({"word": listed, "count": 10_000_000})]
    most = pl.concat(words, how="vertical_relaxed").group_by(term="word").agg(pl.col("count").max())
    return most.filter(_TERM.str.contains("^[a-z]+$")).sort("count", "term", descending=True)


def _with_terms(bearers: pl.DataFrame) -> pl.DataFrame:
    """Adds the ``term``, which is a name of one or two words run together."""
    words = pl.col("name").str.normalize("NFKC").str.replace(r"\s*\(.*", "").str.extract_all(_WORD)
    shortest = words.list.eval(pl.element().str.len_bytes()).list.min()
    plain = bearers.filter(words.list.len() <= 2, shortest > 1)
    plain = plain.with_columns(term=words.list.join(""), compound=words.list.len() > 1)
    return plain.with_columns(spelt(plain["term"]))


def _pooled(bearers: pl.DataFrame) -> pl.DataFrame:
    female = (_FEMALE * _PEOPLE).sum() / _PEOPLE.sum()
    pooled = bearers.group_by("term").agg(_PEOPLE.sum(), pl.col("compound").all(), female=female)
    # Rounded, because threads may add in any order.
    return pooled.with_columns(_FEMALE.round(6)).sort("term")


def _fit_ngrams(
    terms: pl.DataFrame, share: pl.Expr, weight: pl.Expr, C: float = 0.05
) -> np.ndarray:
    """A weight for each bucket, towards the class that has this ``share`` of each term."""
    rows, buckets = (each.astype(np.int32) for each in ngram_buckets(terms["term"]))
    X = csr_array((np.ones(len(rows)), (rows, buckets)), (len(terms), 1 << NGRAM_BITS))
    both = terms.select(against=weight * (1 - share), towards=weight * share).to_numpy()
    both = both / both.mean(axis=0) / 2
    examples, y = np.nonzero(both > 0.02)
    model = LogisticRegression(alpha=1 / C, solver="newton-cg", tol=1e-6, fit_intercept=False)
    return model.fit(X[examples], y, both[examples, y]).coef_[0]


def _shifts_by_ending(bearers: pl.DataFrame, given: pl.DataFrame) -> pl.DataFrame:
    """How a first name's lean changes before a surname that ends so, as in "andrea ssi".

    The ending gives the chance of each country, and each country has its own bearers of the name.
    """
    local = bearers.drop_nulls("country").filter(_TERM.str.contains("^[a-z]{3,}$"))
    count, share, rate, women = (pl.col(name) for name in ("len", "share", "rate", "women"))
    endings = (
        local.filter(role="surname")
        .filter(pl.len().over("country") >= 100)
        .group_by("country", ending=_TERM.str.tail(ENDING))
        .len()
        .with_columns(share=count / count.sum().over("country"))
        .filter(count.sum().over("ending") >= 4)
        .with_columns(usual=share.sum().over("ending") / pl.col("country").n_unique())
    )
    worldwide = given.select("term", p="female", common=_PEOPLE / _PEOPLE.sum())
    p, common = pl.col("p"), pl.col("common")
    names = (
        local.filter(pl.col("role") != "surname")
        .with_columns(rate=_PEOPLE / _PEOPLE.sum().over("country", "female").clip(3_000) / 2)
        .group_by("term", "country")
        .agg(rate.sum(), women=(rate * _FEMALE).sum())
        .join(worldwide.filter(common > 5e-6, p.is_between(0.02, 0.98)), on="term")
        .filter(((women / rate - p).abs() > 0.4).any().over("term"))
    )
    elsewhere = _ELSEWHERE * (common + 1e-3) * pl.col("usual")
    shift = _log_odds((women + elsewhere * p) / (rate + elsewhere)) - _log_odds(p)
    return (
        names.join(endings, on="country")
        .group_by("term", "ending")
        .agg((rate * share).sum(), (women * share).sum(), pl.col("p", "common", "usual").first())
        .select(term=_TERM + " " + pl.col("ending"), lean=shift)
        .filter(pl.col("lean").abs() >= 0.75)
    )


def _log_odds(p: pl.Expr) -> pl.Expr:
    return (p / (1 - p).clip(1e-9)).log().clip(-_SUREST, _SUREST)


def _quantised(weights: np.ndarray) -> np.ndarray:
    return (weights * STEPS).round().clip(-127, 127).astype(np.int8, order="C")
