"""Reading a corpus, and seeing what was understood of it."""

from ..corpus.options import CorpusSource, ReadOptions
from ..corpus.reading import read_corpus
from ..corpus.tables import Corpus


def read(corpus: CorpusSource, *, reading: ReadOptions | None = None) -> Corpus:
    """Read files or frames once, to look at their tables or to pass to other functions."""
    return read_corpus(corpus, reading)
