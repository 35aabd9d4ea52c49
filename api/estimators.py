"""The names for scikit-learn, kept apart so that the other calls need not import it."""

from ..classify.classifier import Classifier as Classifier
from ..classify.features.registry import GROUPS as GROUPS
