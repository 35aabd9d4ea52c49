"""python -m training DATA [names persons bundled] writes the weights that are shipped.

Each part reads the weights of those before it, so after one, train the later ones too.
"""

import sys
from pathlib import Path

from . import bundled, names, persons

PARTS = {"names": names, "persons": persons, "bundled": bundled}

if len(sys.argv) < 2:
    sys.exit(__doc__)
data, *parts = sys.argv[1:]
for part in parts or PARTS:
    PARTS[part].train(Path(data))
