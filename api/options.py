"""What a call can be given, and what it can raise. `--help` loads these, so they stay light."""

from ..collect.settings import COLLECTING_PACE as COLLECTING_PACE
from ..collect.settings import Whom as Whom
from ..core.attributes import FACETS as FACETS
from ..core.errors import EnrichError as EnrichError
from ..core.errors import InputError as InputError
from ..core.errors import StoreError as StoreError
from ..core.platforms import PLATFORMS as PLATFORMS
from ..corpus.options import ReadOptions as ReadOptions
from ..corpus.options import Table as Table
from ..db.read.filters import DIMENSIONS as DIMENSIONS
from ..db.read.filters import SORTS as SORTS
from ..db.read.filters import Filters as Filters
from ..db.read.filters import check_filters as check_filters
from ..db.read.filters import order_of as order_of
from ..services.budget import Pace as Pace
