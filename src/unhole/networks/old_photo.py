"""Wan et al., "Bringing Old Photos Back to Life", 2020.

One autoencoder learns real old photographs and synthetically aged ones, in a shared latent space. Another learns clean
pictures. A third network, taught on the synthetic pairs, maps one space to the other. The trainer has one set of
pictures, so these, as they are but for a white hole, stand for the real old ones.
"""

import functools
import itertools
import zlib
from collections.abc import Iterator

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from unhole.networks.layers.attention import cell_scores, source_weights, transfer_cells
from unhole.networks.layers.basic import blanked, conv, instance_normed, levelled, touched
from unhole.networks.layers.discriminators import PatchDiscriminator
from unhole.networks.layers.translator import DilatedResidual, ascent, descent
from unhole.networks.losses.adversarial import feature_distance, squares_critic, squares_generator
from unhole.networks.losses.contest import Terms, adams
from unhole.networks.losses.perceptual import FIRSTS, Perceiving
from unhole.networks.pretrained import VggTaps
from unhole.networks.recipe import Batch, Moment, Network, Recipe, Stage, Update

AGED = ("aged_red", "aged_green", "aged_blue")
LAYER_WEIGHTS = (1 / 32, 1 / 16, 1 / 8, 1 / 4, 1)


class Autoencoder(nn.Module):
    """Variational, with the variance fixed at 1: the encoder gives the mean."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.encoder = nn.Sequential(*descent(3, width, width, width), _residuals(width, 4))
        self.decoder = nn.Sequential(_residuals(width, 4), *ascent(width, width, width, 3), nn.Tanh())


class PartialNonLocal(nn.Module):
    """Fills the hole's cells by attending to known ones, and leaves those as they were."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.query, self.key, self.value, self.out = (conv(channels, channels, 1) for _ in range(4))
        self.blocks = _residuals(channels, 3)
        nn.init.zeros_(self.out.weight)

    def weights(self, x: Tensor, hole: Tensor) -> Tensor:
        return source_weights(cell_scores(self.query(x), self.key(x)), hole)

    def forward(self, x: Tensor, hole: Tensor) -> Tensor:
        return torch.where(hole > 0, self.blocks(self.out(transfer_cells(self.weights(x, hole), self.value(x), x))), x)


class Mapping(nn.Module):
    def __init__(self, latent: int, a: int, b: int, c: int) -> None:
        super().__init__()
        self.widen, self.non_local = _convolutions(latent, a, b, c, c), PartialNonLocal(c)
        self.narrow = nn.Sequential(_residuals(c, 6), _convolutions(c, c, b, a), conv(a, latent))

    def forward(self, latent: Tensor, hole: Tensor) -> Tensor:
        return self.narrow(self.non_local(self.widen(latent), touched(hole, 4)))


class OldPhoto(Network):
    unexported = ("old.decoder", "clean.encoder")

    def __init__(self, options: Perceiving) -> None:
        super().__init__()
        widths = options.channels(64, 128, 256, 512)
        self.old, self.clean, self.mapping = Autoencoder(widths[0]), Autoencoder(widths[0]), Mapping(*widths)

    def forward(self, image: Tensor, hole: Tensor) -> tuple[Tensor, Tensor]:
        """The restored picture, and its latent map."""
        with torch.no_grad():
            latent = self.old.encoder(blanked(image, hole, 1))
        latent = self.mapping(latent, hole)
        return self.clean.decoder(latent).float(), latent.float()

    def infer(self, image: Tensor, hole: Tensor) -> dict[str, Tensor]:
        return {"painted": levelled(self(image, hole)[0], image, hole)}


def aged(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """An RGB uint8 picture after most of blur, noise, resampling and JPEG, in any order."""

    def blurred(x: np.ndarray) -> np.ndarray:
        return cv2.GaussianBlur(x, (int(rng.choice([3, 5, 7])),) * 2, rng.uniform(1, 5))

    def noisy(x: np.ndarray) -> np.ndarray:
        noise, specks = rng.normal(0, rng.uniform(5, 50), x.shape), rng.random(x.shape) < rng.uniform(0, 0.01)
        kinds = x + noise, x + x * noise / 255, np.where(specks, 255 * (noise > 0), x)
        return kinds[rng.integers(3)].clip(0, 255).round().astype(np.uint8)

    def resampled(x: np.ndarray) -> np.ndarray:
        scale = rng.uniform(0.5, 1)
        return cv2.resize(cv2.resize(x, None, fx=scale, fy=scale), x.shape[1::-1], interpolation=cv2.INTER_CUBIC)

    def compressed(x: np.ndarray) -> np.ndarray:
        _, file = cv2.imencode(".jpg", x[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 101))])
        return np.asarray(cv2.imdecode(file, cv2.IMREAD_COLOR))[..., ::-1]

    for index in rng.permutation(4):
        if rng.random() < 0.7:
            image = (blurred, noisy, resampled, compressed)[index](image)
    return image


class OldPhotoRecipe(Recipe):
    options = Perceiving()
    network = OldPhoto
    steps = 600_000

    def __init__(self, net: OldPhoto, options: Perceiving, size: int) -> None:
        super().__init__(net, options, size)
        widths = options.channels(64, 128, 256, 512)
        critic = functools.partial(PatchDiscriminator, widths=widths, spectral=False)
        scales = range(2 if size >= 64 else 1)  # a critic needs 32 pixels
        self.critics = nn.ModuleDict(
            {
                name: nn.ModuleList(critic(cin) for _ in scales)
                for name, cin in (("old", 3), ("clean", 3), ("mapping", 6))
            }
        )
        self.latent_critic, self.vgg = critic(widths[0]), VggTaps(FIRSTS, vgg19=options.vgg19)

    @staticmethod
    def annotate(image: np.ndarray, hole: np.ndarray) -> dict[str, np.ndarray]:
        rng = np.random.default_rng([zlib.crc32(x.tobytes()) for x in (image, hole)])
        return dict(zip(AGED, aged(image, rng).transpose(2, 0, 1), strict=True))

    def stages(self) -> list[Stage]:
        def optimisers(name: str, *more: nn.Module) -> functools.partial:
            return functools.partial(adams, getattr(self.net, name), nn.ModuleList([self.critics[name], *more]), 2e-4)

        return [
            Stage("old", 1, 8, optimisers("old", self.latent_critic), self._old, _falling, paints=False),
            Stage("clean", 1, 8, optimisers("clean"), self._clean, _falling, paints=False),
            Stage("mapping", 2, 8, optimisers("mapping"), self._map, _falling),
        ]

    def _old(self, batch: Batch, moment: Moment) -> Iterator[Update]:
        """Every other picture is aged. The encoder learns to hide which."""
        synthetic = ((torch.arange(len(batch["hole"]), device=batch["hole"].device) + moment.step) % 2).view(
            -1, 1, 1, 1
        )
        image = blanked(torch.where(synthetic > 0, _aged(batch), batch["image"]), batch["hole"], 1)
        sample, painted, terms = _autoencoded(self.net.old, image)

        def error(latent: Tensor, labels: Tensor) -> Tensor:
            latent = latent if latent.shape[2] >= 32 else F.interpolate(latent, 32)
            return (self.latent_critic(latent)[-1].float() - labels).square().mean()

        yield Update.of("critic", latent_critic=(1, error(sample.detach(), synthetic)))
        yield from self._compete("old", painted, image, terms | {"latent": (1, error(sample, 1 - synthetic))})

    def _clean(self, batch: Batch, moment: Moment) -> Iterator[Update]:
        _, painted, terms = _autoencoded(self.net.clean, batch["image"])
        return self._compete("clean", painted, batch["image"], terms)

    def _map(self, batch: Batch, moment: Moment) -> Iterator[Update]:
        image, damaged = batch["image"], blanked(_aged(batch), batch["hole"], 1)
        painted, latent = self.net(damaged, batch["hole"])
        with torch.no_grad():
            wanted = self.net.clean.encoder(image).float()
        return self._compete("mapping", painted, image, {"latent": (60, F.l1_loss(latent, wanted))}, damaged)

    def _compete(self, name: str, painted: Tensor, image: Tensor, terms: Terms, *given: Tensor) -> Iterator[Update]:
        """A step of the generator on its `terms` and those of every stage, then one of its critics."""

        def judged(x: Tensor) -> list[list[Tensor]]:
            x = torch.cat([*given, x], 1)
            return [critic(F.avg_pool2d(x, 2**scale)) for scale, critic in enumerate(self.critics[name].children())]

        on_real, on_fake = judged(image), judged(painted)
        gaps = [feature_distance(fake[:-1], real[:-1]) for fake, real in zip(on_fake, on_real, strict=True)]
        yield Update.of(
            "generator",
            **terms,
            adversarial=(1, torch.stack([squares_generator(maps[-1]) for maps in on_fake]).sum()),
            feature_matching=(10, torch.stack(gaps).mean()),
            perceptual=(10, feature_distance(self.vgg(painted), self.vgg(image), LAYER_WEIGHTS)),
        )
        pairs = zip(on_real, judged(painted.detach()), strict=True)
        yield Update.of("critic", critic=(1, torch.stack([squares_critic(a[-1], b[-1]) for a, b in pairs]).sum()))


def _aged(batch: Batch) -> Tensor:
    return torch.cat([batch[name] for name in AGED], 1) / 127.5 - 1


def _autoencoded(net: Autoencoder, image: Tensor) -> tuple[Tensor, Tensor, Terms]:
    """A latent sample, its picture, and their terms."""
    mean = net.encoder(image).float()
    painted = net.decoder(sample := mean + torch.randn_like(mean)).float()
    return sample, painted, {"kl": (1, mean.square().mean()), "reconstruction": (10, F.l1_loss(painted, image))}


def _falling(moment: Moment, optimiser: str) -> float:
    return min(1.0, 2 * (1 - moment.progress))


def _residuals(channels: int, count: int) -> nn.Sequential:
    return nn.Sequential(*(DilatedResidual(channels, 1, bias=True) for _ in range(count)))


def _convolutions(*widths: int) -> nn.Sequential:
    return nn.Sequential(*instance_normed(*(conv(a, b) for a, b in itertools.pairwise(widths))))
