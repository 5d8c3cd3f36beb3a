"""What a server is told when it starts. The commands show these defaults, so nothing heavy is imported here."""

import ipaddress
import re
from dataclasses import dataclass, field

from unhole.errors import UnholeError

MB = 10**6


@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    token: str | None = field(default=None, repr=False)
    max_megapixels: int = 500
    max_upload_mb: int = 2000
    max_json_mb: int = 256
    workers: int = 2  # requests worked on at once
    queue: int = 30  # further requests that may upload or wait
    memory_mb: int = 2000  # for the editor's open pictures
    select_model: str = "facebook/sam2.1-hiera-tiny"
    origins: tuple[str, ...] = ()  # other sites whose pages may ask, as browsers name them; * is all

    def __post_init__(self) -> None:
        if self.token is None and not is_loopback(self.host):
            raise UnholeError(f"Other machines could reach {self.host!r}, so it needs a token: set UNHOLE_TOKEN.")
        if self.token is not None and not re.fullmatch(r"[!-~]{16,}", self.token):
            raise UnholeError("UNHOLE_TOKEN must be 16 or more ASCII characters, without spaces.")
        object.__setattr__(self, "origins", tuple(map(_origin, self.origins)))

    @property
    def max_pixels(self) -> int:
        return self.max_megapixels * 10**6


def _origin(given: str) -> str:
    """As a browser sends it: in lower case, without a slash or the usual port."""
    if not re.fullmatch(r"\*|[a-z][a-z0-9+.-]*://[a-z0-9_.:\[\]-]+", origin := given.lower().removesuffix("/")):
        raise UnholeError(f"An origin is a scheme and a host, such as http://localhost:5173, not {given!r}.")
    return origin.removesuffix({"http": ":80", "https": ":443"}.get(origin.partition(":")[0], ""))


def is_loopback(host: str) -> bool:
    """Judged without DNS, whose answers someone else may control."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
