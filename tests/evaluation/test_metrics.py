"""Each metric beside an outside implementation."""

import cv2
import numpy as np
import pytest
import safetensors.torch
import torch
import transformers
from huggingface_hub import hf_hub_download
from scenes import box, disc
from skimage import data, metrics
from torch import nn
from torchmetrics.functional import mean_absolute_error
from torchmetrics.functional.image import lpips as their_lpips
from torchmetrics.image.fid import _compute_fid

from unhole.evaluation import learned, statistics
from unhole.evaluation.metrics import pixel_scores
from unhole.networks.layers.basic import standardised
from unhole.networks.pretrained import DINO, VGG

TRUTH = data.astronaut()[30:158, 150:310]
HOLE = disc(TRUTH.shape, 30)


def blurred(truth, hole):
    return np.where(hole[..., None], cv2.blur(truth, (9, 9)), truth)


def tensor(image):
    return torch.tensor(image).permute(2, 0, 1)[None] / 127.5 - 1


@pytest.fixture(scope="module")
def judge():
    return learned.Judge()


def test_pixel_metrics_match_scikit_image_and_torchmetrics():
    result = blurred(TRUTH, HOLE)
    ssim, cells = metrics.structural_similarity(
        result, TRUTH, channel_axis=2, gaussian_weights=True, use_sample_covariance=False, full=True
    )
    expected = {"ssim": ssim, "ssim_hole": cells[HOLE].mean()}
    for suffix, where in (("", np.s_[:]), ("_hole", HOLE)):
        expected["psnr" + suffix] = metrics.peak_signal_noise_ratio(TRUTH[where], result[where])
        expected["l1" + suffix] = mean_absolute_error(*(torch.tensor(x[where] / 2.55) for x in (result, TRUTH))).item()
    assert pixel_scores(result, TRUTH, HOLE) == pytest.approx(expected, rel=1e-5)


def test_a_centre_hole_gains_six_decibels_and_a_perfect_fill_stays_finite():
    hole = box(TRUTH.shape, (32, 96), (40, 120))
    scores = pixel_scores(blurred(TRUTH, hole), TRUTH, hole)
    assert scores["psnr"] - scores["psnr_hole"] == pytest.approx(6.0206, abs=1e-3)
    assert pixel_scores(TRUTH, TRUTH, hole)["psnr"] == 100


@pytest.fixture(scope="module")
def reference_lpips():
    """TorchMetrics' LPIPS with its own linear weights. Only torchvision's list of layers is supplied."""
    layers, cin = [], 3
    for width in (64, 64, 0, 128, 128, 0, 256, 256, 256, 0, 512, 512, 512, 0, 512, 512, 512, 0):
        layers += [nn.Conv2d(cin, width, 3, padding=1), nn.ReLU()] if width else [nn.MaxPool2d(2)]
        cin = width or cin
    vgg = nn.ModuleDict({"features": nn.Sequential(*layers)})
    with safetensors.safe_open(hf_hub_download(VGG, "model.safetensors"), "pt") as file:
        vgg.load_state_dict({name: file.get_tensor(name) for name in vgg.state_dict()})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(their_lpips, "_get_tv_model_features", lambda *_, **__: vgg["features"])
        return their_lpips._LPIPS(net="vgg").eval().requires_grad_(False)


@pytest.mark.parametrize(("shape", "tile"), [((128, 160), 768), ((50, 427), 768), ((50, 427), 96)])
def test_lpips_matches_torchmetrics_however_it_is_tiled(judge, reference_lpips, monkeypatch, shape, tile):
    monkeypatch.setattr(learned, "TILE", tile)
    truth, hole = data.astronaut()[60 : 60 + shape[0], : shape[1]], disc(shape, 20, (25, shape[1] - 70))
    result = blurred(truth, hole)
    scores, perfect = judge.lpips([result, truth], truth, hole)
    assert scores["lpips"] == pytest.approx(reference_lpips(tensor(result), tensor(truth)).item(), rel=1e-3)
    assert perfect == {"lpips": 0, "lpips_hole": 0}
    reference_lpips.spatial = True
    spread = reference_lpips(tensor(result), tensor(truth))[0, 0]
    reference_lpips.spatial = False
    assert scores["lpips_hole"] == pytest.approx(spread[hole].mean().item(), rel=0.1)


def test_fids_features_match_the_transformers_library(judge):
    image, hole = data.astronaut()[:224, 100:324], box((224, 224), (14, 56), (28, 140))
    with torch.no_grad():
        model = transformers.Dinov2Model.from_pretrained(DINO)
        model.layernorm = nn.LayerNorm(384, elementwise_affine=False)
        tokens = model(standardised(tensor(image))).last_hidden_state[0, 1:].view(16, 16, -1)
    expected = [tokens.mean((0, 1)), tokens[1:4, 2:10].mean((0, 1))]
    np.testing.assert_allclose(judge.features(image, hole), expected, atol=2e-3)


@pytest.mark.parametrize("count", [12, 300])
def test_the_frechet_distance_matches_torchmetrics(count):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(count, 40)), rng.normal(0.2, 1, (count, 40)) @ rng.normal(0, 0.2, (40, 40))
    theirs = _compute_fid(*(torch.tensor(moment) for x in (a, b) for moment in (x.mean(0), np.cov(x.T))))
    assert statistics.frechet(a, b) == pytest.approx(theirs.item(), rel=1e-5)
    assert statistics.frechet(a, a) == pytest.approx(0, abs=1e-9)


def test_intervals_cover_the_truth_about_19_times_in_20():
    rng = np.random.default_rng(0)
    covered = [low < 3 < high for _, low, high in statistics.means(rng.normal(3, 2, (60, 500)))]
    assert 0.91 < np.mean(covered) < 0.98
    pairs = (rng.normal(size=(2, 200, 3)) + np.array([0, 1])[:, None, None] for _ in range(200))
    assert 0.9 < np.mean([low < 3 < high for _, low, high in (statistics.fid(*pair) for pair in pairs)]) < 0.99
