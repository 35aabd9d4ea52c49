from ..corpus.errors import InputError as InputError
from ..db.errors import StoreError as StoreError
from ..corpus.options import ReadOptions as ReadOptions
from ..corpus.tables import Corpus as Corpus
from .inspection import read as read
