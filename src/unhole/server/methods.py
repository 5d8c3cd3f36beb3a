"""Methods as a client may name them."""

from unhole import api
from unhole.errors import UnholeError


def known_method(name: str) -> str:
    """Unlike the registry, this takes no path."""
    if name not in api.list_methods():
        raise UnholeError(f"There is no method {name[:80]!r}. Give one of {', '.join(api.list_methods())}.")
    return name
