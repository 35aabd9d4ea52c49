"""A trained model: everything that prediction needs except the store."""

from dataclasses import dataclass

from .classifier import Classifier
from .provenance import Provenance
from .settings import Settings
from .text import Language


@dataclass(frozen=True, repr=False)
class Model:
    classifier: Classifier
    language: Language
    settings: Settings
    provenance: Provenance
    learned_exclusions: list[str]
    """The kinds of account that are not left out, because the model has a class for them."""

    def __repr__(self) -> str:
        return f"Model({self.provenance})"

    @property
    def classes(self) -> list[str]:
        return self.classifier.classes_.tolist()

    @property
    def needs_store(self) -> bool:
        return any(group.needs_store for group in self.classifier.groups)
