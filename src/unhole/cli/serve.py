"""`unhole serve`."""

import os
from typing import Annotated

from typer import Option

from unhole.cli.options import Device, Megapixels
from unhole.runtime import devices
from unhole.server.settings import Settings

UploadMB = Annotated[int, Option(min=1, help="Refuse larger uploads.")]


def serve(
    host: Annotated[str, Option(help="Any address but loopback needs a token in UNHOLE_TOKEN.")] = Settings.host,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free one.")] = 8080,
    workers: Annotated[int, Option(min=1, help="Requests worked on at once.")] = Settings.workers,
    queue: Annotated[int, Option(min=0, help="Further requests that may wait; the rest get 503.")] = Settings.queue,
    max_megapixels: Megapixels = Settings.max_megapixels,
    max_upload_mb: UploadMB = Settings.max_upload_mb,
    max_json_mb: Annotated[int, Option(min=1, help="Refuse larger JSON bodies.")] = Settings.max_json_mb,
    allow_origin: Annotated[
        list[str] | None,
        Option(metavar="ORIGIN", help="Let pages of this site ask, such as http://localhost:5173; may be repeated."),
    ] = None,
    device: Device = None,
) -> None:
    """Run the HTTP API, which also answers IOPaint's clients."""
    token = os.environ.get("UNHOLE_TOKEN") or None  # not an option: every user can read a command line
    limits = max_megapixels, max_upload_mb, max_json_mb, workers, queue
    settings = Settings(host, token, *limits, origins=tuple(allow_origin or ()))
    devices.use(device)
    from unhole.server import running
    from unhole.server.app import create_app

    with running.listen(host, port) as listener:
        print(f"The API is described at {running.address(listener)}docs", flush=True)
        running.run(create_app(settings), listener, "info")
