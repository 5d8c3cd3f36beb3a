"""How the default network learns: L1, perceptual and adversarial terms, with targets for its edges and attention."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.optim import AdamW, Optimizer

from unhole.errors import UnholeError
from unhole.networks import targets, variations
from unhole.networks.layers.basic import composite, convolutions
from unhole.networks.layers.residual import Residual
from unhole.networks.layers.transformer import GRID
from unhole.networks.losses.projected import ProjectedCritic
from unhole.networks.losses.weave import weave
from unhole.networks.muon import Muon
from unhole.networks.pretrained import DINO_PATCH, dino_weights
from unhole.networks.recipe import Batch, Larger, Moment, Options, Recipe, Stage, Update
from unhole.networks.unhole_net import MAX_SIDE, UnholeNet

BATCH = 64  # that the rates suit
WEIGHTS = {"l1": 2.0, "lpips": 1.0, "dino": 0.5, "edge": 0.1, "guide": 0.04, "weave": 0.15}
SHARES = {"fool_vgg": 0.4, "fool_dino": 0.3}  # an adversarial gradient's size at the image, over the perceptual ones'
REBALANCE = 250  # steps
INHERITED = ("transformer", "patch", "position", "missing")  # from DINOv2
EMBEDDING = ("patch", "position")  # DINOv2's values here are tiny, and a larger rate drowns them
MASKS = {  # each kind's share at the run's size, and in larger windows, which the pipeline takes for bulky holes
    "objects": (0.23, 0.36),
    "figures": (0.08, 0.2),
    "brush": (0.19, 0.17),
    "free-form": (0.05, 0.05),
    "boxes": (0.14, 0.1),
    "streaks": (0.16, 0.06),
    "scratches": (0.05, 0.01),
    "text": (0.05, 0.01),
    "borders": (0.05, 0.04),
}
USUAL_MASKS, LARGER_MASKS = ({kind: shares[n] for kind, shares in MASKS.items()} for n in (0, 1))


class UnholeNetRecipe(Recipe):
    network = UnholeNet
    steps = 7000
    start = "unhole-net"
    cpu_batch = 4
    graphics = 0.04
    mixture = USUAL_MASKS
    larger = Larger(0.4, 352 / 256, MAX_SIDE, LARGER_MASKS)  # the pipeline works at 352 pixels

    balance: Tensor  # for each adversarial term, the weight that would match the perceptual gradient; 0.01 to 0.2
    fresh: Tensor  # whether this run began from scratch

    def __init__(self, net: UnholeNet, options: Options, size: int) -> None:
        super().__init__(net, options, size)
        if size > MAX_SIDE:
            raise UnholeError(f"unhole-net takes a size of at most {MAX_SIDE}.")
        self.size, self.side = size, size // 16 * DINO_PATCH  # the side of the critic's views
        self.critic = ProjectedCritic(self.side)
        self.register_buffer("balance", torch.zeros(len(SHARES)))
        self.register_buffer("fresh", torch.tensor(False))
        self.prepare, self.generate = _prepare, _generate
        # With cuDNN's attention, the compiled generator and critic silently corrupt each other's gradients.
        torch.backends.cuda.enable_cudnn_sdp(False)

    @torch.no_grad()
    def initialise(self) -> None:
        self.fresh.fill_(True)
        for layer in convolutions(self.net):
            nn.init.kaiming_normal_(layer.weight, nonlinearity="linear")
            if layer.bias is not None:
                nn.init.zeros_(layer.bias)
        for last in (*(block.b for block in self.net.modules() if isinstance(block, Residual)), self.net.to_rgb):
            last.weight.mul_(0.3)
        dino = dino_weights(len(self.net.transformer.blocks))
        widen = F.interpolate(torch.eye(16)[None], size=DINO_PATCH, mode="linear")[0]  # filters of 14 pixels to 16
        self.net.load_state_dict(dino | {"patch.weight": widen @ dino["patch.weight"] @ widen.T}, strict=False)

    def continued(self) -> None:
        self.fresh.fill_(False)

    def accelerate(self) -> None:
        self.prepare, self.generate = torch.compile(_prepare, dynamic=False), torch.compile(_generate, dynamic=False)
        self.critic.compile(dynamic=False)

    def stages(self) -> list[Stage]:
        return [Stage("train", 1, BATCH, self._optimisers, self._step, self._rate)]

    def _optimisers(self) -> dict[str, Optimizer]:
        self.from_scratch = bool(self.fresh)  # read once: asking a GPU makes the host wait for it
        groups: dict[tuple[str, float, float], list[Tensor]] = defaultdict(list)
        for name, parameter in self.net.named_parameters():
            part = name.split(".")[0]
            if name.endswith("weight") and parameter.dim() > 1 and part not in ("patch", "to_rgb"):
                groups[("muon", 1.2e-4, 0.01) if part in INHERITED else ("muon", 1e-3, 0.1)].append(parameter)
            else:
                groups["adam", 4e-6 if part in EMBEDDING else 2e-5 if part in INHERITED else 6e-4, 0].append(parameter)
        matrices, rest = (
            [
                {"params": p, "lr": lr, "weight_decay": decay}
                for (kind, lr, decay), p in groups.items()
                if kind == wanted
            ]
            for wanted in ("muon", "adam")
        )
        muon = Muon(matrices)
        muon.register_step_pre_hook(self._normalise_gradient)
        return {
            "matrices": muon,
            "rest": AdamW(rest, betas=(0.9, 0.99), fused=True),
            "critic": AdamW(self.critic.heads.parameters(), 3e-4, (0.3, 0.99), weight_decay=0, fused=True),
        }

    def _normalise_gradient(self, *_: Any) -> None:
        gradients = [parameter.grad for parameter in self.net.parameters()]
        torch._foreach_mul_(gradients, 1 / nn.utils.get_total_norm(gradients).clamp_min(1e-3))

    def _rate(self, moment: Moment, optimiser: str) -> float:
        """A warm-up, then a fall over the last 70%. Smaller batches are noisier, and take smaller steps."""
        rising = max((moment.step + 1) / 150, moment.progress / 0.1)
        scale = min(1.0, rising, 0.02 + (1 - moment.progress) / 0.7)
        return (max(scale, 0.3) if optimiser == "critic" else scale) * min(1.0, moment.batch / BATCH)

    def _step(self, batch: Batch, moment: Moment) -> Iterator[Update]:
        # From scratch, the perceptual terms join after 700 steps and the adversarial ones after 1,600, or at the
        # same points of a shorter run.
        age = max(moment.step, moment.progress * self.steps) if self.from_scratch else self.steps
        hole, cells = batch["hole"], batch["hole"].shape[2] // 16
        least = 8 if hole.shape[2] > self.size else 16  # fewer pictures would spoil batch norm
        self.net.train(self.from_scratch or len(hole) >= least)
        with torch.autocast(hole.device.type, enabled=False):
            image, shown, sketch, edges, sources = self.prepare(batch["image"], hole)
        top, left = torch.randint(GRID - cells + 1, (2,)).tolist()
        position = self.net.position[:, :, top : top + cells, left : left + cells].contiguous()
        filled, terms = self.generate(self.net, image, shown, hole, sketch, edges, sources, position)
        emphasis = (0.25 / hole.mean((1, 2, 3)).clamp_min(0.04)).sqrt()  # so that small holes count too
        if age < 700:
            yield Update(("matrices", "rest"), _weighted(terms, WEIGHTS, emphasis), terms)
            return
        crops = self._views(filled, image, hole)
        if moment.step % REBALANCE == 0 or (age < 2100 and moment.step % 25 == 0):
            self._rebalance(crops, emphasis)
        terms |= self.critic(*crops)
        ramp, balance = min(1.0, max(0.0, (age - 1600) / 500)), dict(zip(SHARES, self.balance, strict=True))
        weights = WEIGHTS | {name: ramp * share * balance[name] for name, share in SHARES.items()}
        terms |= {f"balance_{name}": value for name, value in balance.items()}
        yield Update(("matrices", "rest", "critic"), _weighted(terms, weights, emphasis) + terms["critic"], terms)

    def _views(self, *images: Tensor) -> list[Tensor]:
        """One random crop of each, which lies at a border more often than by chance.

        Larger pictures come in half the number, and are then seen whole as well, reduced to the crop's size.
        """
        room = images[0].shape[2] - self.side
        top, left = ((1.75 * torch.rand(2) - 0.375).clamp(0, 1) * room).int().tolist()
        views = []
        for image in images:
            view = image[:, :, top : top + self.side, left : left + self.side]
            if image.shape[2] > self.size:
                view = torch.cat([view, F.interpolate(image, self.side, mode="bilinear", antialias=True)])
            views.append(view.contiguous(memory_format=torch.channels_last))
        return views

    def _rebalance(self, crops: list[Tensor], emphasis: Tensor) -> None:
        def pull(weights: dict[str, float]) -> Tensor:
            fake = crops[0].detach().requires_grad_()
            terms = self.critic(fake, *crops[1:])
            (gradient,) = torch.autograd.grad(_weighted(terms, weights, emphasis), fake)
            return (gradient * crops[2]).flatten(1).norm(dim=1).mean()

        new = pull(WEIGHTS) / torch.stack([pull({name: 1.0}) for name in SHARES]).clamp_min(1e-12)
        self.balance.copy_(torch.where(self.balance * new > 0, (self.balance * new).sqrt(), self.balance + new))


def _prepare(image: Tensor, hole: Tensor) -> tuple[Tensor, ...]:
    """The truth, the picture as the network is shown it, the guide lines, and the targets for edges and attention."""
    image = variations.varied(variations.ruled(image))
    image, shown = (x.contiguous(memory_format=torch.channels_last) for x in (image, variations.rimmed(image, hole)))
    return image, shown, *targets.sketch_and_edges(image, hole), targets.best_sources(image, hole)


def _generate(
    net: UnholeNet,
    image: Tensor,
    shown: Tensor,
    hole: Tensor,
    sketch: Tensor,
    edges: Tensor,
    sources: Tensor,
    position: Tensor,
) -> tuple[Tensor, dict[str, Tensor]]:
    """The composite, which has no rim, and the terms that need no critic, with one value an image."""
    out = net(shown, hole, sketch, torch.randn_like(hole), position=position)
    surprise = -(sources * (out["first_scores"].log_softmax(2) + out["scores"].log_softmax(2))).sum(2) / 2
    region = hole + 0.15 * (1 - hole)
    edge = F.binary_cross_entropy_with_logits(out["edge_logits"].float(), edges, reduction="none") * (1 + edges)
    filled = composite(out["image"], image, hole)
    return filled, {
        "l1": ((out["image"] - shown).abs() * region).mean((1, 2, 3)),
        "edge": (edge * region).mean((1, 2, 3)),
        "guide": (surprise * F.avg_pool2d(hole, 8).flatten(1)).mean(1),
        "weave": weave(filled, image, hole),
    }


def _weighted(terms: dict[str, Tensor], weights: dict[str, Any], emphasis: Tensor) -> Tensor:
    """A term has one value an image, or one for each view of it."""
    values = [terms[name].view(-1, len(emphasis)).mean(0) * weights[name] for name in weights if name in terms]
    return (torch.stack(values).sum(0) * emphasis).mean()
