"""`unhole eval`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from unhole.cli.extra import needing


def evaluate(
    pictures: Annotated[list[Path], Argument(metavar="PICTURES", help="Folder trees, list files or .tar files.")],
    output: Annotated[Path, Option("--output", "-o", help="The report's folder.")],
    methods: Annotated[
        list[str] | None, Option("--method", help="A name or an exported .onnx file; may be repeated.  [default: auto]")
    ] = None,
    masks: Annotated[str, Option(help="A folder, or kinds of mask such as centre, free-form or 30-40.")] = "bands",
    size: Annotated[
        int | None,
        Option(
            min=0, help="Score central squares of this side; 0 for whole pictures.  [default: 256; 0 with own masks]"
        ),
    ] = None,
    count: Annotated[int | None, Option(min=1, help="Score only so many pictures, chosen by the seed.")] = None,
    seed: Annotated[int, Option(min=0, help="Decides the masks and the fills.")] = 0,
    bare: Annotated[bool, Option("--bare", help="Run networks without windows or detail, as the papers do.")] = False,
    pixels_only: Annotated[bool, Option("--pixels-only", help="Leave out LPIPS and FID, which download.")] = False,
    device: Annotated[
        str | None, Option(help="Where LPIPS and FID are computed, such as gpu.  [default: UNHOLE_DEVICE, or cpu]")
    ] = None,
    show: Annotated[int, Option(min=0, help="Pictures on the page, and so in its blind test.")] = 24,
    keep_fills: Annotated[bool, Option("--keep-fills", help="Also write every result as a PNG.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a report in that folder.")] = False,
) -> None:
    """Score methods on pictures whose originals are known."""
    with needing("train"):
        from unhole.evaluation import page, report, run

    found = run.evaluate(
        pictures,
        methods or ["auto"],
        output,
        masks=masks,
        size=size,
        count=count,
        seed=seed,
        bare=bare,
        pixels_only=pixels_only,
        device=device,
        show=show,
        keep_fills=keep_fills,
        overwrite=overwrite,
    )
    entries = [entry for entry in found["summary"] if entry["band"] == "all"]
    metrics = {name: metric for name, metric in page.METRICS.items() if name in entries[0]["scores"]}
    width = max(len(entry["method"]) for entry in entries)
    print(" " * width + "".join(f"{metric.title:>14}" for metric in metrics.values()))
    for entry in entries:
        cells = (f"{entry['scores'][name]['value']:14.{metric.digits}f}" for name, metric in metrics.items())
        print(entry["method"].ljust(width) + "".join(cells))
    print(f"{entries[0]['count']} pictures. Open {output / report.PAGE} for bands, intervals and pictures.")
