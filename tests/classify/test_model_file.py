import re
import subprocess
import sys
import zipfile
from pathlib import Path

import orjson
import pytest
from polars.testing import assert_frame_equal

from entourage import api
from tests.support.people import even, saved, trained


@pytest.fixture
def file(tmp_path):
    api.save_model(trained(), tmp_path / "a.model")
    return tmp_path / "a.model"


def rewrite(file, change):
    with zipfile.ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = orjson.loads(members["entourage-model.json"]) | change
    members["entourage-model.json"] = orjson.dumps(manifest)
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def test_a_saved_model_predicts_the_same(file):
    tables = even(20, follows=4, seed=3)
    assert_frame_equal(
        *(api.predict(tables, m, explain=True) for m in (file, trained())), check_exact=True
    )
    assert api.read_model(file).provenance == trained().provenance


def test_the_same_corpus_gives_the_same_file(tmp_path):
    for name in "ab":
        api.train(even(30, follows=4), name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_a_model_carries_its_lexicon_and_settings(tmp_path):
    dic = tmp_path / "own.dic"
    dic.write_text("%\n1\tfirst\n%\nalpha\t1\n")
    tables = even(40, words=["alpha", "beta"], lean=1)
    api.train(tables, "a.model", preset="paper", lexicon=dic, last_posts=5)
    dic.unlink()
    assert api.read_model("a.model").last_posts == 5
    assert (api.predict(tables, "a.model")["gender"] == tables["users"]["gender"]).mean() > 0.9


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data[:200] + bytes([data[200] ^ 1]) + data[201:],
        lambda data: b"",
        lambda data: b"user,gender\n",
    ],
)
def test_a_damaged_file_is_refused(file, damage):
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(api.InputError, match=r"a\.model is damaged, or is not a model"):
        api.read_model(file)


def test_damage_to_a_recompressed_file_is_refused(file):
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("entourage-model.json", "{}" * 50)
    data = bytearray(file.read_bytes())
    data[data.index(b".json") + len(".json")] = 0xFF
    file.write_bytes(data)
    with pytest.raises(api.InputError, match="damaged"):
        api.read_model(file)


def test_a_newer_file_is_refused(file):
    rewrite(file, {"version": 99})
    with pytest.raises(api.InputError, match=r"format 99.*Upgrade"):
        api.read_model(file)


def test_a_file_can_ask_only_for_registered_groups(file):
    rewrite(file, {"svms": [{"groups": [{"name": "Fraction", "options": {}, "tables": {}}]}]})
    with pytest.raises(api.InputError, match="damaged"):
        api.read_model(file)


def test_a_failed_training_keeps_the_old_model(file):
    before = file.read_bytes()
    with pytest.raises(api.InputError):
        api.train(even(4), file)
    assert file.read_bytes() == before


def test_scoring_with_a_saved_model_does_not_import_scikit_learn(file, tmp_path):
    corpus = saved(even(20, follows=4), tmp_path / "corpus")
    script = f"""
import sys
from entourage import api
api.predict({str(corpus)!r}, {str(file)!r}, explain=True)
api.audience({str(corpus)!r}, {str(file)!r})
assert "sklearn" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_every_key_of_the_file_is_documented(tmp_path):
    api.demo(save="example")
    api.enrich("example/corpus", wikidata_dump="example/wikidata.json")
    api.train("example/corpus", "a.model")
    with zipfile.ZipFile("a.model") as archive:
        manifest = orjson.loads(archive.read("entourage-model.json"))
    manifest["lexicon"]["entries"] = manifest["training"]["class_counts"] = {}
    keys = set(re.findall(r'"([\w$]+)":', orjson.dumps(manifest).decode()))
    page = (Path(__file__).parents[2] / "docs" / "model-file.md").read_text("utf-8")
    assert {key for key in keys if f"`{key}`" not in page} == set()
