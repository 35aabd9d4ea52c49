"""The Python interface: one function a command.

``__init__.pyi`` lists the names. Each loads on first use, so a look-up never pays for scikit-learn.
"""

import ast
from importlib import import_module
from pathlib import Path

_MODULE_OF = {
    alias.name: "." * statement.level + (statement.module or "")
    for statement in ast.parse(Path(__file__).with_suffix(".pyi").read_bytes()).body
    if isinstance(statement, ast.ImportFrom)
    for alias in statement.names
}
__all__ = sorted(_MODULE_OF)  # pyright: ignore[reportUnsupportedDunderAll]


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
