"""The Python interface: one function a command.

``__init__.pyi`` lists the names. Each loads on first use, so a look-up never pays for scikit-learn.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
