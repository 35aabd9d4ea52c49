"""What the live services of one run share."""

from dataclasses import dataclass, field

from ...db.store import Store
from ..clock import Clock
from ..settings import Pace
from ..tally import Tally


@dataclass
class Traffic:
    pace: Pace
    clock: Clock
    store: Store | None = None
    """Where the budget is shared with other workers and later runs."""
    attempts: int = 5
    tally: Tally = field(default_factory=Tally)
