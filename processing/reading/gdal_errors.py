"""Makes GDAL's failures visible, whether or not another plugin has switched its exceptions on."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


class GdalError(OSError):
    """Holds GDAL's own message."""


class Failures(list[str]):
    def check(self, succeeded: object = True) -> None:
        """Raise if GDAL has reported a failure, or if a call returned a false value."""
        if self or not succeeded:
            raise GdalError(self[0] if self else "GDAL gave no reason.")


@contextmanager
def gdal_failures() -> Iterator[Failures]:
    """Collect this thread's failures, and raise `GdalError` for them at the end at the latest.

    Warnings are dropped.
    """
    from osgeo import gdal, ogr, osr

    failures = Failures()

    def collect(severity: int, code: int, message: str) -> None:
        if severity >= gdal.CE_Failure:
            failures.append(message)

    with ExitStack() as restore:
        for module in (gdal, ogr, osr):
            if hasattr(module, "ExceptionMgr"):  # GDAL 3.7 warns unless a choice is made
                restore.enter_context(module.ExceptionMgr(useExceptions=False))
        gdal.PushErrorHandler(collect)
        restore.callback(gdal.PopErrorHandler)
        try:
            yield failures
        except RuntimeError as error:
            raise GdalError(str(error)) from None
    failures.check()
