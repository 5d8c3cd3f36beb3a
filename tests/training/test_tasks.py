"""The networks that do not fill: their examples, and their way through the trainer."""

import numpy as np
import pytest
import torch
from skimage import data

import unhole
from unhole.data.damage import damaged
from unhole.data.lettering import lettered
from unhole.networks.colour_net import LEVELS, _shares
from unhole.networks.mobilenet import MobileNet
from unhole.runtime import WEIGHTS
from unhole.training import loader
from unhole.training.checkpoint import Checkpoint
from unhole.training.run import train

IMAGE = data.chelsea()[50:146, 100:228]
USES = {
    "scratch-net": lambda model: unhole.find_mask(IMAGE, f"scratches:{model}"),
    "stroke-net": lambda model: unhole.find_mask(IMAGE, f"text:{model}"),
    "colour-net": lambda model: unhole.colorize(IMAGE[..., 0], model=model),
}


@pytest.mark.parametrize("name", USES)
def test_each_goes_on_from_its_shipped_weights_and_is_used(name, photos, tmp_path, monkeypatch):
    monkeypatch.setattr(loader, "SAMPLES", 4)
    model = train(name, photos, tmp_path, steps=2, size=64, batch=2, start=name)
    assert Checkpoint.load(tmp_path).progress.step == 2
    assert model.read_bytes() != (WEIGHTS / f"{name}.onnx").read_bytes()
    assert USES[name](model).shape[:2] == IMAGE.shape[:2]


def test_the_published_encoder_loads_whole_and_tells_a_cat_from_a_cup():
    net = MobileNet()
    net.load_published()
    crops = [data.chelsea()[:224, 100:324], data.chelsea()[60:284, 130:354], data.coffee()[50:274, 200:424]]
    with torch.no_grad():
        cat, same, cup = net(torch.tensor(np.mean(crops, 3)[:, None] / 127.5 - 1).float())[-1].mean((2, 3))
    assert torch.dist(cat, same) < 0.6 * torch.dist(cat, cup)


@pytest.mark.parametrize("spoil", [damaged, lettered])
def test_an_example_differs_where_it_is_marked_and_depends_on_the_seed_alone(spoil):
    flat, contrasts = np.full((96, 128, 3), 120, np.uint8), []
    for seed in range(40):
        image, marked = spoil(flat, np.random.default_rng(seed))
        assert np.array_equal(spoil(flat, np.random.default_rng(seed))[0], image)
        if marked.any():
            away = np.abs(image - np.median(image[~marked], axis=0)).max(2)
            contrasts.append(away[marked].mean() > away[~marked].mean() + 8)
    assert len(contrasts) > 25
    assert np.mean(contrasts) > 0.85


def test_a_colours_shares_have_it_as_their_mean():
    chroma, levels = torch.rand(2, 2, 5, 5, generator=torch.manual_seed(0)) * 0.6 - 0.3, torch.tensor(LEVELS)
    shares = _shares(chroma).unflatten(1, (len(LEVELS), -1))
    means = torch.stack([torch.einsum("nbrhw,b->nhw", shares, levels), torch.einsum("nbrhw,r->nhw", shares, levels)], 1)
    torch.testing.assert_close(means, chroma)
    assert shares.min() >= 0
