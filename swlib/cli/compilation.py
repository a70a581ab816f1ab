"""Tells the user when Numba compiles."""

import sys
from contextlib import AbstractContextManager

from numba.core import event


class _CompilationListener(event.Listener):
    has_printed = False

    def on_start(self, _: event.Event) -> None:
        if not self.has_printed:
            self.has_printed = True
            print(
                "swlib: compiling for this computer (10 to 30 s, the first time only)",
                file=sys.stderr,
            )

    def on_end(self, _: event.Event) -> None:
        """Do nothing; the base class declares this method abstract."""


def announce_compilation() -> AbstractContextManager[event.Listener]:
    """Return a context in which the first compilation prints a notice to standard error."""
    return event.install_listener("numba:compile", _CompilationListener())
