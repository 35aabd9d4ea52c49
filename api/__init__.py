"""The Python interface: one function a command.

Names load on first use (``__init__.pyi`` lists them), so a look-up never pays for scikit-learn.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
