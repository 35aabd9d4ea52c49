"""Options that several commands take, declared once."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeAlias

Command: TypeAlias = Callable[..., None]


def option_group(name: str, build: Callable[..., object]) -> Callable[[Command], Command]:
    """A decorator that replaces a command's parameter `name` with the options that `build` takes.

    Put it below ``@app.command()``. In the help, they follow the command's own.
    """
    options = inspect.signature(build).parameters

    def decorate(command: Command) -> Command:
        own = inspect.signature(command, eval_str=True).parameters
        parameters = [
            parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
            for parameter in (*own.values(), *options.values())
            if parameter.name != name
        ]

        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            group = build(**{option: arguments.pop(option) for option in options})
            command(**arguments, **{name: group})

        vars(run)["__signature__"] = inspect.Signature(parameters)
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate
