"""The one way to keep results: for an object, for a function, or for an attribute."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass, field
from functools import partial, wraps
from typing import Any, Generic, ParamSpec, TypeVar

T = TypeVar("T")
Arguments = ParamSpec("Arguments")

_MOST_DERIVED = 24


class _Store:
    """The results used last. Only those who ask for the same one wait for one another."""

    def __init__(self, most: int | None) -> None:
        self._most, self._lock = most, threading.Lock()
        self._results: OrderedDict[Hashable, Future[Any]] = OrderedDict()

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._lock:
            if is_new := key not in self._results:
                self._results[key] = Future()
            self._results.move_to_end(key)
            result = self._results[key]
            if self._most is not None and len(self._results) > self._most:
                self._results.popitem(last=False)
        if is_new:
            try:
                result.set_result(compute())
            except BaseException:
                with self._lock:
                    self._results.pop(key, None)
                result.cancel()
                raise
        try:
            return result.result()
        except CancelledError:  # another viewer's attempt failed
            return self.get(key, compute)


@dataclass(frozen=True, eq=False, kw_only=True)
class Cache:
    """An object that keeps what was derived from it, which is then released with it.

    Whatever follows from a viewer's own data is kept in this way.
    """

    _store: _Store = field(default_factory=partial(_Store, _MOST_DERIVED), init=False, repr=False)

    def derived(self, function: Callable[..., T], *arguments: Hashable) -> T:
        """`function(self, *arguments)`."""
        return self._store.get((function, *arguments), lambda: function(self, *arguments))


def cached(most: int | None = None) -> Callable[[Callable[Arguments, T]], Callable[Arguments, T]]:
    """Keeps a function's last results for all viewers, so give it none of their own data."""

    def decorate(function: Callable[Arguments, T]) -> Callable[Arguments, T]:
        store = _Store(most)

        @wraps(function, updated=())
        def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> T:
            return store.get((args, *kwargs.items()), lambda: function(*args, **kwargs))

        return call

    return decorate


class lazy(Generic[T]):
    """An attribute that is computed when it is first read.

    On Python 3.11 `functools.cached_property` holds one lock for all instances, so one viewer's
    data would keep every other viewer waiting. Here two threads may at worst compute it twice.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        return vars(instance).setdefault(self._compute.__name__, self._compute(instance))
