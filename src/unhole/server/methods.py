"""Methods as a client may name them."""

from unhole import api
from unhole.errors import UnholeError
from unhole.methods import registry
from unhole.methods.base import Method


def find_method(name: str, /, **options: float) -> Method:
    """Unlike the registry, this takes no path. Options are numbers, so that none of them can be one either."""
    if name not in api.list_methods():
        raise UnholeError(f"There is no method {name[:80]!r}. Give one of {', '.join(api.list_methods())}.")
    return registry.find(name, **options)
