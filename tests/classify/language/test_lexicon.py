import json
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from entourage.classify.language.lexicon import Lexicon
from entourage.classify.language.tokens import TOKEN_PATTERN
from entourage.core.errors import InputError


def categories(lexicon, word):
    return {lexicon.categories[column] for column in lexicon.matrix([word]).indices}


def read(text, encoding="utf-8"):
    Path("mine.dic").write_bytes(text.encode(encoding))
    return Lexicon.read("mine.dic")


class TestOpenLexicon:
    @pytest.mark.parametrize(
        ("word", "category"),
        [
            ("my", "pronoun.i"),
            ("we’re", "pronoun.we"),
            ("herself", "pronoun.she"),
            ("the", "determiner.article"),
            ("and", "conjunction"),
            ("glad", "emotion.positive"),
            ("worried", "emotion.negative.anxiety"),
            ("hugging", "emotion.positive.affection"),
            ("puppies", "animal.dog"),
            ("hahahaha", "chat.laughter"),
            ("1,000", "number"),
            (":-)))", "emoticon.smile"),
            ("❤️", "emoji.heart"),
            ("👍🏿", "emoji.hand"),
            ("🤷🏽‍♀️", "emoji.face.wry"),
            ("!!!!", "punctuation.exclamation.repeated"),
            ("*", "punctuation.asterisk"),
        ],
    )
    def test_sorts_words(self, word, category):
        assert category in categories(Lexicon.default(), word)

    def test_a_word_counts_once_in_each_parent(self):
        lexicon = Lexicon.default()
        assert categories(lexicon, "myself") == {"pronoun", "pronoun.i", "pronoun.i.object"}
        assert lexicon.matrix(["i'm"]).max() == 1

    def test_a_listed_word_keeps_the_categories_of_its_stem(self):
        assert {"number.ordinal", "number.digits"} <= categories(Lexicon.default(), "1st")

    def test_function_words_take_no_plural(self):
        assert categories(Lexicon.default(), "thes") == set()

    def test_is_broad_and_has_no_empty_category(self):
        lexicon = Lexicon.default()
        assert len(lexicon.categories) >= 250
        assert len(lexicon.entries) >= 10_000
        assert lexicon.matrix(list(lexicon.entries)).sum(axis=0).min() > 0

    def test_every_entry_can_be_a_token(self):
        whole = pl.Series([entry for entry in Lexicon.default().entries if entry[-1] != "*"])
        assert whole.filter(whole.str.count_matches(TOKEN_PATTERN) != 1).to_list() == []

    def test_survives_json(self):
        lexicon = Lexicon.default()
        assert Lexicon.from_json(json.loads(json.dumps(lexicon.to_json()))) == lexicon


class TestDic:
    def test_the_word_itself_wins_and_then_the_longest_stem(self):
        lexicon = read("%\n1\ta\n2\tb\n3\tc\n%\nha*\t1\nhapp*\t2\nhappen\t3\t1\n")
        assert lexicon.categories == ("a", "b", "c")
        rows = lexicon.matrix(["ha", "happy", "happen", "happens", "h"]).toarray().tolist()
        assert rows == [[1, 0, 0], [0, 1, 0], [1, 0, 1], [0, 1, 0], [0, 0, 0]]

    @pytest.mark.parametrize(
        "text",
        [
            "%\n1 stress\n%\nabuse*\t\t1\n",
            "\ufeff%\r\n01\tstress\r\n%\r\nABUSE*\t01\t\r\n\r\n",
            "%\r1\tstress\r%\rabuse* 1",
            "My dictionary\n\n%\t\t\n\t1\tstress (Stress and strain)\n%\t\t\nabuse* \t 1\n",
        ],
    )
    def test_ways_of_saving(self, text):
        assert read(text) == Lexicon(("stress",), {"abuse*": [0]})

    def test_conditions_are_skipped_with_their_lines(self, caplog):
        header = "%\n125\taffect\n131\ttentat\n253\ttime\n464\tfiller\n%\n"
        lexicon = read(header + "kind\t<of>131/125\nlike\t(02 134)125/464\t253\n")
        assert categories(lexicon, "kind") == {"affect"}
        assert categories(lexicon, "like") == {"filler", "time"}
        assert "mine.dic, lines 7, 8: skipped conditions" in caplog.text

    def test_phrases_are_skipped_with_their_lines(self, caplog):
        lexicon = read("%\n1\ta\n%\nkind of\t1\n(i) like\t1\n(:\t1\ncatch 22\t1\n")
        assert list(lexicon.entries) == ["(:"]
        assert "mine.dic, lines 4, 5, 7: skipped phrases" in caplog.text

    @pytest.mark.parametrize(
        ("text", "message"),
        [
            ("word,category\nhappy,joy\n", "mine.dic is not a LIWC dictionary"),
            ("%\njoy\n%\nhappy\t1\n", "line 2: expected a category's number and name"),
            ("%\n1\tjoy\n1\twoe\n%\nhappy\t1\n", "line 3: give 'woe' a number and name"),
            ("%\n1\tjoy\n%\nhappy\t2\n", "line 4: '2' is not the number of a category"),
            (f"%\n1\tjoy\n%\nhappy\t{'9' * 5000}\n", "line 4: '9+' is not the number"),
            ("%\n1\tjoy\n%\nhappy\n", "line 4: 'happy' has no category"),
            ("%\n1\tjoy\n%\n", "mine.dic lists no words"),
            ("%\n1\tjoy\n%\ncafé\t1\n", "line 4: not UTF-8"),
        ],
        ids=lambda value: value[:30],
    )
    def test_a_fault_is_named_with_its_line(self, text, message):
        with pytest.raises(InputError, match=message):
            read(text, "latin-1")

    def test_a_missing_file(self):
        with pytest.raises(InputError, match=r"absent\.dic"):
            Lexicon.read("absent.dic")


WORDS = st.text("abé", min_size=1, max_size=4)


@given(st.lists(WORDS | WORDS.map("{}*".format), min_size=1, unique=True), st.lists(WORDS))
def test_the_matrix_agrees_with_a_plain_search(entries, words):
    lexicon = Lexicon(tuple(entries), {entry: [i] for i, entry in enumerate(entries)})
    for word, row in zip(words, lexicon.matrix(words).toarray(), strict=True):
        tried = [word, *(f"{word[:size]}*" for size in range(len(word), 0, -1))]
        expected = [entry for entry in tried if entry in entries][:1]
        assert [entries[column] for column in row.nonzero()[0]] == expected
