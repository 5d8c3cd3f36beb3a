"""Remove anything from a picture."""

from unhole.errors import UnholeError, UnholeWarning

__version__ = "0.1.0"
__all__ = ["UnholeError", "UnholeWarning"]
