"""What must be the same when a model predicts as when it was trained."""

from __future__ import annotations

from dataclasses import dataclass

from ..core.errors import InputError
from ..core.platforms import MIN_FOLLOWERS
from .options import PAPER_LAST_POSTS, Preset


@dataclass(frozen=True)
class Settings:
    last_posts: int | None = None
    min_followers: int = MIN_FOLLOWERS

    @staticmethod
    def checked(preset: Preset, last_posts: int | None, min_followers: int) -> Settings:
        if last_posts is not None and last_posts < 1:
            raise InputError("--last-posts must be at least 1.")
        of_preset = PAPER_LAST_POSTS if preset == Preset.PAPER else None
        return Settings(last_posts or of_preset, min_followers)
