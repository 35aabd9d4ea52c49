"""What a result rests on, kept so that every report can say so."""

import logging
from dataclasses import dataclass

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Provenance:
    """How a classifier was trained."""

    corpus: str
    """The files' names, without their folders."""
    target: str
    label_origin: str
    """Such as "the corpus's gender column"."""
    class_counts: dict[str, int]
    preset: str
    groups: tuple[str, ...]
    method: str


class Notices(list[str]):
    """Things that the reader of a result should know. Each is logged once, when it is added."""

    def add(self, notice: str, level: int = logging.INFO) -> None:
        if notice not in self:
            self.append(notice)
            _log.log(level, notice)

    def warn(self, notice: str) -> None:
        self.add(notice, logging.WARNING)

    def of_stand_ins(self, users: int) -> None:
        if users:
            self.add(
                f"{users:,} users have no follow list, so the accounts that they mention or "
                "repost stand in for it."
            )
