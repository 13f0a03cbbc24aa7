"""A guard for class methods that make a new object."""

from collections.abc import Callable
from functools import wraps
from typing import Any, NoReturn, TypeVar, cast

T = TypeVar("T")


class _OnClassOnly:
    def __init__(self, method: Any) -> None:
        self._method = method

    def __get__(self, instance: Any, owner: type) -> Callable[..., Any]:
        bound = self._method.__get__(None, owner)
        if instance is None:
            return bound

        @wraps(bound)
        def refuse(*_: Any, **__: Any) -> NoReturn:
            kind, name = owner.__name__, bound.__name__
            raise TypeError(
                f"{name} makes a new {kind}, and neither uses nor changes this one; call it on "
                f"the class and keep the result: new = {kind}.{name}(...)"
            )

        return refuse


def on_class_only(method: T) -> T:
    """Goes above `@classmethod`. Calling the method on an instance then raises a TypeError.

    Python would ignore the instance, though `model.fit(x)` reads as if it changed `model`.
    """
    return cast(T, _OnClassOnly(method))
