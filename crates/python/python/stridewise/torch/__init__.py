"""A plug-in that answers PyTorch's shape questions with stridewise.

with stridewise.torch.enable():
    program = torch.export.export(model, args, dynamic_shapes=shapes)
"""

from __future__ import annotations

import atexit
import os
from collections.abc import Callable

import torch

from ..errors import UnsupportedTorchError
from ._patch import Patches

__all__ = ["TESTED_VERSIONS", "Activation", "enable", "record"]

TESTED_VERSIONS = ("2.16",)
"""The releases of PyTorch that the plug-in is tested with. It refuses any other."""

_PATCHES = Patches()


class Activation:
    """The plug-in or a recording, in force from its creation until `close` or the end of a `with`."""

    def __init__(self, undo: Callable[[], None]) -> None:
        self._undo: Callable[[], None] | None = undo

    def close(self) -> None:
        """Puts PyTorch back as it was. Closing again does nothing."""
        undo, self._undo = self._undo, None
        if undo is not None:
            undo()

    def __enter__(self) -> Activation:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def enable() -> Activation:
    """Sends PyTorch's static shape questions to the engine, in every thread.

    Call it once, or use it in a `with` around `torch.export` or the calls of a compiled function.
    Raises `UnsupportedTorchError`, and changes nothing, on a PyTorch that it was not tested with.
    """
    _verify_torch()
    from . import _explain, _mirror, _prune, _questions, _shortcuts

    hooks = _questions.HOOKS + _explain.HOOKS + _prune.HOOKS + _shortcuts.HOOKS
    _PATCHES.add(hooks)

    def undo() -> None:
        if _PATCHES.remove(hooks):
            _mirror.forget_mirrors()

    return Activation(undo)


def record(path: str | os.PathLike[str]) -> Activation:
    """Writes what PyTorch is told and asked to `path` as a `.shape` script, when it is closed.

    It changes no answer, and works with or without `enable`.
    """
    _verify_torch()
    from ._record import Recorder

    recorder = Recorder(path)
    _PATCHES.add(recorder.hooks)

    def undo() -> None:
        _PATCHES.remove(recorder.hooks)
        recorder.finish()

    activation = Activation(undo)
    atexit.register(activation.close)
    return activation


def _verify_torch() -> None:
    """Checks the version, and the private names that are read. Those that are replaced check themselves."""
    if ".".join(torch.__version__.split(".")[:2]) not in TESTED_VERSIONS:
        raise UnsupportedTorchError(
            f"the plug-in relies on private parts of PyTorch, and was tested with "
            f"{' and '.join(TESTED_VERSIONS)}, not {torch.__version__}"
        )
    try:
        from . import _explain, _ledger, _prune, _record, _shortcuts  # noqa: F401

        _ledger.verify_names()
    except (ImportError, AttributeError) as error:
        raise UnsupportedTorchError(
            f"this build of PyTorch lacks a name that the plug-in needs: {error}"
        ) from error
