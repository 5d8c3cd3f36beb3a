import inspect
import pkgutil

import numpy as np
import pytest
from scenes import disc, photo

import unhole
from unhole.methods import registry
from unhole.methods.classical import CLASSICAL

IMAGE, HOLE = photo((56, 56)), disc((56, 56), 11)
OPTIONS = [
    (traits.name, option.name, option.default)
    for traits, source in CLASSICAL
    if traits.needs is None
    for option in list(inspect.signature(pkgutil.resolve_name(source)).parameters.values())[1:]
]


@pytest.mark.parametrize(("method", "name", "default"), OPTIONS)
def test_a_bad_value_is_refused_by_name(method, name, default):
    for bad in (-1, 10**6, np.nan, "3", None, True, [default], *[3.5] * isinstance(default, int)):
        with pytest.raises(unhole.UnholeError, match=f"{name} must be"):
            unhole.inpaint(IMAGE, HOLE, method, **{name: bad})


@pytest.mark.parametrize(("method", "name", "default"), OPTIONS)
def test_every_option_has_an_effect(method, name, default):
    other = (
        ({9: 3}.get(default, 2) if default > 3 else default + 2)
        if isinstance(default, int)
        else default + 0.1 + (default < 0.5) * 0.2
    )
    image = IMAGE / 255
    assert not np.array_equal(unhole.inpaint(image, HOLE, method, **{name: other}), unhole.inpaint(image, HOLE, method))


def test_a_patch_has_a_centre():
    with pytest.raises(unhole.UnholeError, match="odd"):
        unhole.inpaint(IMAGE, HOLE, "criminisi", patch=8)


def test_options_are_listed_with_type_range_and_default():
    assert list(registry.options("telea").values()) == [
        ("radius", "integer", 3, 1, 16, False),
        ("slope", "number", 0.0, 0, 1, False),
    ]
    assert registry.options("scene-completion")["library"].type == "path"
    assert registry.options("auto") == registry.options("lama") == {}


@pytest.mark.parametrize("traits", [traits for traits, _ in CLASSICAL if traits.needs is None], ids=lambda t: t.name)
def test_a_method_says_whether_it_uses_the_seed(traits):
    image, hole = photo((120, 120)), disc((120, 120), 16)
    first, second = (unhole.inpaint(image, hole, traits.name, seed=seed) for seed in (0, 1))
    assert (first != second).any() == registry.uses_seed(traits)
