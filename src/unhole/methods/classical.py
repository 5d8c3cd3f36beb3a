"""The methods that need no training, each with its function as "module:name"."""

from typing import Any

from unhole.methods.base import Traits

EVERYTHING = 2**30  # pixels of context: the window is the whole picture
SEEDED = "patchmatch", "mrf", "structure-texture"  # the others give one result whatever the seed


def _entry(family: str, name: str, paper: str, summary: str, **traits: Any) -> tuple[Traits, str]:
    if family == "patch":
        traits = {"context": 96, "reach": 0.4} | traits
    return Traits(name, family, paper, summary, **traits), f"unhole.methods.{family}.{name.replace('-', '_')}:fill"


CLASSICAL = [
    _entry("smooth", "nearest", "Voronoi's cells", "Copies the nearest value; for class maps and labels"),
    _entry("smooth", "harmonic", "Laplace's equation", "The smoothest fill; for data and flat areas"),
    _entry("smooth", "biharmonic", "the thin plate", "Continues slopes too; for heights and fields", overshoots=True),
    _entry("smooth", "telea", "Telea 2004", "Marches in from the rim; for thin scratches", context=16, overshoots=True),
    _entry("smooth", "navier-stokes", "Bertalmio et al. 2001", "Marches in along level lines", context=16),
    _entry("smooth", "bscb", "Bertalmio et al. 2000", "Carries smoothness along level lines"),
    _entry("smooth", "tv", "Chan and Shen 2002", "Keeps edges sharp across narrow gaps"),
    _entry("smooth", "cdd", "Chan and Shen 2001", "Joins edges across wider gaps than tv does"),
    _entry(
        "smooth",
        "fractional",
        "after Bai and Feng 2007",
        "Between harmonic and biharmonic",
        context=16,
        overshoots=True,
    ),
    _entry("smooth", "nonlocal-tv", "Gilboa and Osher 2008", "Carries fine texture across thin holes", context=16),
    _entry("patch", "patchmatch", "Newson et al. 2017", "The best fill without a network; for texture"),
    _entry("patch", "criminisi", "Criminisi et al. 2004", "Copies patches unblended, edges first"),
    _entry("patch", "two-phase", "Abdulla and Ahmed 2021", "Like criminisi, but prefers nearer patches"),
    _entry("patch", "mrf", "He and Sun 2012", "Copies along the picture's own repeats; for patterns"),
    _entry("patch", "nonlocal-texture", "Ding et al. 2019", "Like criminisi, with a trimmed mean of several patches"),
    _entry("patch", "structure-texture", "Bertalmio et al. 2003", "Fills shading and texture apart"),
    _entry("patch", "sparse", "after Shen et al. 2009", "Builds each patch from a few known ones"),
    _entry(
        "patch",
        "scene-completion",
        "Hays and Efros 2007",
        "Borrows from the most similar of your own photographs",
        context=EVERYTHING,
        needs="library",
    ),
]
