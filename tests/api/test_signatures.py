"""Notebooks show signatures, which evaluates annotations whose types may not be imported."""

import inspect

import pytest

from entourage import api


def public_functions():
    for name in api.__all__:
        if inspect.isfunction(found := getattr(api, name)):
            yield found
        elif inspect.isclass(found):
            for member, method in inspect.getmembers(found, inspect.isfunction):
                is_public = member == "__init__" or not member.startswith("_")
                if is_public and method.__module__.startswith("entourage"):
                    yield method


@pytest.mark.parametrize("function", list(public_functions()), ids=lambda each: each.__name__)
def test_a_public_signature_can_be_shown(function):
    assert str(inspect.signature(function)).startswith("(")
