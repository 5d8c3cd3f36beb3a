"""The `unhole` command. A command imports what it needs when it runs, so that `--help` is instant."""

import gc
import os
import signal
import sys
import threading
import traceback
import warnings
from types import FrameType
from typing import Annotated

import typer

import unhole
from unhole.cli.colorize import colorize
from unhole.cli.compare import compare
from unhole.cli.edges import edges
from unhole.cli.edit import edit
from unhole.cli.evaluate import evaluate
from unhole.cli.export import export
from unhole.cli.extend import extend
from unhole.cli.fill import fill
from unhole.cli.mask import mask
from unhole.cli.methods import methods
from unhole.cli.restore import restore
from unhole.cli.run import run
from unhole.cli.serve import serve
from unhole.cli.train import train
from unhole.cli.unblend import unblend
from unhole.errors import enough_memory

app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
app.command()(fill)
app.command()(mask)
app.command()(restore)
app.command()(colorize)
app.command()(extend)
app.command()(unblend)
app.command()(run)
app.command()(edit)
app.command()(serve)
app.command()(methods)
app.command()(compare)
app.command()(train)
app.command()(export)
app.command("eval")(evaluate)
app.command()(edges)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"unhole {unhole.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Remove anything from a picture, and change nothing else."""


def _interrupt(number: int, frame: FrameType | None) -> None:
    """Ctrl-C waits for an import to end: an extension module would turn it into an ImportError, or swallow it."""
    if any(each.f_code.co_filename.startswith("<frozen importlib") for each, _ in traceback.walk_stack(frame)):
        threading.Timer(0.05, os.kill, (os.getpid(), number)).start()
    else:
        raise KeyboardInterrupt


def main() -> None:
    """Run the command. Bad input ends in its message and status 1, without a traceback."""
    gc.set_threshold(100_000)  # importing Numba makes that many objects, none of them garbage
    if os.name == "posix" and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)  # on Windows, os.kill would end the process
    with warnings.catch_warnings():
        warnings.simplefilter("always", unhole.UnholeWarning)
        warnings.showwarning = lambda message, *_, **__: print(f"unhole: {message}", file=sys.stderr)
        try:
            with enough_memory():
                app(prog_name="unhole")
        except unhole.UnholeError as error:
            sys.exit(f"unhole: {error}")
        finally:
            gc.freeze()  # or else they are all visited again on the way out
