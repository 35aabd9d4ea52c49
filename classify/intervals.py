"""95% intervals for a share."""

import numpy as np

Z = 1.959964


def wilson(share: float, users: float) -> tuple[float, float]:
    """Sound near 0 and 1 too. `users` can be an effective number, or infinite for a census."""
    pull = Z**2 / users
    centre = (share + pull / 2) / (1 + pull)
    reach = Z * np.sqrt(share * (1 - share) / users + pull / (4 * users)) / (1 + pull)
    return float(np.clip(centre - reach, 0, share)), float(np.clip(centre + reach, share, 1))
