"""A trained model: everything that prediction needs except the store."""

from dataclasses import dataclass
from typing import Any

from ..options import BUNDLED
from ..statistics import SMALLEST_CELL
from .stack import Stack


@dataclass(frozen=True)
class Provenance:
    """How a model was trained, kept so that every report can say so."""

    corpus: str
    """The files' names, without their folders."""
    target: str
    label_origin: str
    """Such as "the corpus's gender column"."""
    class_counts: dict[str, int]
    preset: str
    groups: tuple[str, ...]
    method: str
    held_out_accuracy: float | None = None
    """Balanced, on training users that each SVM left out. Earlier releases did not record it."""

    def to_dict(self) -> dict[str, Any]:
        """For reports, where the size of a class of a few people is None."""
        counts = {name: n if n >= SMALLEST_CELL else None for name, n in self.class_counts.items()}
        return vars(self) | {"class_counts": counts}


@dataclass(frozen=True, repr=False)
class Model:
    stack: Stack
    last_posts: int | None
    min_followers: int
    provenance: Provenance
    learned_exclusions: list[str]
    """The kinds of account that are not left out, because the model has a class for them."""

    def __repr__(self) -> str:
        return f"Model({self.provenance})"

    @property
    def classes(self) -> list[str]:
        return self.stack.classes

    @property
    def is_bundled(self) -> bool:
        return self.provenance.preset == BUNDLED

    @property
    def needs_store(self) -> bool:
        return any(group.needs_store for group in self.stack.groups)
