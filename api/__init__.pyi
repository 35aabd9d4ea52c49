from ..corpus.errors import InputError as InputError
from ..db.errors import StoreError as StoreError
