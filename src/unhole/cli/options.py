"""The arguments that several commands take, and the options that a job's parameters become."""

import ast
import functools
import inspect
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from unhole.parameters import Parameter, parameters_of

Command = Callable[..., None]

MaskPath = Annotated[
    str | None,
    Argument(
        metavar="MASK",
        help="White, or any paint on transparent, marks what to remove; or LabelMe or COCO JSON; or a folder of masks.",
    ),
]
Changes = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="One of the method's options, such as radius=5.")
]
Library = Annotated[Path | None, Option(help="A folder of photographs, for scene-completion.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the output if it exists.")]
Megapixels = Annotated[int, Option(min=1, help="Refuse larger pictures.")]
Device = Annotated[
    str | None, Option(help="Where networks run: cpu, gpu, cuda or cuda:N.  [default: UNHOLE_DEVICE, or cpu]")
]

Workers = Annotated[int | None, Option(min=1, help="For a folder: pictures at once.  [default: one a core]")]
Ray = Annotated[str | None, Option(metavar="ADDRESS", help="For a folder: a Ray cluster to run on, or local.")]
MemoryMB = Annotated[int | None, Option(min=1, help="For a folder: the workers' memory.  [default: most that is free]")]
Report = Annotated[Path | None, Option(help="For a folder: the JSON Lines report.  [default: beside the results]")]

TYPES = {"flag": bool, "count": int, "texts": list[str], "boxes": list[str], "mask": Path}  # the other kinds are text


def taking(*records: type, only: Collection[str] = ()) -> Callable[[Command], Command]:
    """Give a command an option for each of a job's parameters. Its `**arguments` get them as the job takes them."""
    parameters = {name: one for name, one in parameters_of(*records).items() if name in only or not only}

    def decorate(command: Command) -> Command:
        def call(**given: Any) -> None:
            command(**given | {name: _parsed(one, given[name]) for name, one in parameters.items()})

        own = [one for one in inspect.signature(command).parameters.values() if one.kind is not one.VAR_KEYWORD]
        return signed(call, command, [*own, *map(_option, parameters.values())])

    return decorate


def signed(call: Command, command: Command, parameters: list[inspect.Parameter]) -> Command:
    """`call`, with the name and help of `command`, and these parameters for Typer to read."""
    wrapper: Any = functools.update_wrapper(call, command)
    wrapper.__signature__ = inspect.Signature([one.replace(kind=one.KEYWORD_ONLY) for one in parameters])
    wrapper.__annotations__ = {one.name: one.annotation for one in parameters}
    return wrapper


def settings(changes: list[str] | None) -> dict[str, Any]:
    """What `--set` gives."""
    found = {}
    for change in changes or ():
        name, _, value = change.partition("=")
        try:
            found[name.replace("-", "_")] = ast.literal_eval(value.strip().capitalize())
        except (ValueError, SyntaxError) as error:
            problem = f"{change!r} is not NAME=VALUE, with a number, true or false."
            raise BadParameter(problem, param_hint="--set") from error
    return found


def _option(parameter: Parameter) -> inspect.Parameter:
    name, kind, default, text, placeholder, choices = parameter
    if repeated := kind in ("texts", "boxes"):
        text += " May be repeated."
    names = [] if kind == "flag" else [_spelled(parameter)]  # Typer names a flag and its opposite
    option = Option(*names, help=text, metavar=placeholder or "|".join(choices) or None)
    value: Any = TYPES.get(kind, str)
    annotation = Annotated[value | None, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None if repeated else default, annotation=annotation
    )


def _spelled(parameter: Parameter) -> str:
    return "--box" if parameter.kind == "boxes" else f"--{parameter.name.replace('_', '-')}"


def _parsed(parameter: Parameter, value: Any) -> Any:
    if value is None or value == []:
        return parameter.default
    if parameter.kind == "boxes":
        return [_rectangle(box, parameter) for box in value]
    return _rectangle(value, parameter) if parameter.kind == "box" else value


def _rectangle(text: str, parameter: Parameter) -> tuple[int, ...]:
    try:
        x, y, width, height = map(int, text.split(","))
    except ValueError as error:
        problem = f"{text!r} is not X,Y,WIDTH,HEIGHT in whole pixels."
        raise BadParameter(problem, param_hint=_spelled(parameter)) from error
    return x, y, width, height
