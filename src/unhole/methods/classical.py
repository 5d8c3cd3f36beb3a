"""The methods that need no training, each with its function as "module:name"."""

from unhole.methods.base import Traits

CLASSICAL: list[tuple[Traits, str]] = [
    (
        Traits("harmonic", "smooth", "Laplace's equation", "The smoothest fill; for data and flat areas"),
        "unhole.methods.smooth.harmonic:fill",
    ),
    (
        Traits("telea", "smooth", "Telea 2004", "Marches in from the rim; for thin scratches", context=16),
        "unhole.methods.smooth.telea:fill",
    ),
]
