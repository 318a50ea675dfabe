"""Replacing PyTorch's private functions, after checking them, and putting them back."""

from __future__ import annotations

import functools
import inspect
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

from ..errors import UnsupportedTorchError


class Hook(NamedTuple):
    """`replacement(original, *args)` stands in for `owner.name`, which must have these `parameters`."""

    owner: Any
    name: str
    parameters: str
    replacement: Callable[..., Any]
    listens: bool = False
    """A listener goes outside every other hook, as those may answer without calling what they replace."""

    def verify(self) -> None:
        original = getattr(self.owner, self.name, None)
        original = original.fget if isinstance(original, property) else original
        if not callable(original) or " ".join(inspect.signature(original).parameters) != self.parameters:
            raise UnsupportedTorchError(
                f"PyTorch's {self.owner.__name__}.{self.name} is missing, or no longer takes "
                f"({self.parameters.replace(' ', ', ')}), so the plug-in cannot be used"
            )


class Patches:
    """Sets of hooks, each in force while it has a user. Users may leave in any order."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users: dict[Sequence[Hook], int] = {}
        self._installed = ExitStack()

    def add(self, hooks: tuple[Hook, ...]) -> None:
        with self._lock:
            for hook in hooks:
                hook.verify()
            self._users[hooks] = self._users.get(hooks, 0) + 1
            if self._users[hooks] == 1:
                self._apply()

    def remove(self, hooks: tuple[Hook, ...]) -> bool:
        """Returns whether that was their last user."""
        with self._lock:
            self._users[hooks] -= 1
            if was_last := not self._users[hooks]:
                del self._users[hooks]
                self._apply()
            return was_last

    def _apply(self) -> None:
        self._installed.close()
        in_force = (hook for hooks in self._users for hook in hooks)
        for owner, name, _, replacement, _ in sorted(in_force, key=lambda hook: hook.listens):
            original = getattr(owner, name)
            if name in vars(owner):
                self._installed.callback(setattr, owner, name, original)
            else:
                self._installed.callback(delattr, owner, name)
            setattr(owner, name, _bind(replacement, original))


def _bind(replacement: Callable[..., Any], original: Any) -> Any:
    if isinstance(original, property):
        return property(_bind(replacement, original.fget))

    @functools.wraps(original)
    def hooked(*args: Any, **kwargs: Any) -> Any:
        return replacement(original, *args, **kwargs)

    return hooked
