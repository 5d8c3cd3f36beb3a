"""How an edge generator learns, in EdgeConnect (Nazeri et al. 2019) and Edge+FSM."""

from collections.abc import Iterator

import torch
from torch import nn
from torch.optim import Optimizer

from unhole.networks.layers.edges import grey
from unhole.networks.losses.adversarial import feature_distance, logistic_critic, logistic_generator
from unhole.networks.losses.contest import adams
from unhole.networks.losses.pixel import line_entropy
from unhole.networks.recipe import Batch, Update


def edge_adams(generator: nn.Module, critic: nn.Module) -> dict[str, Optimizer]:
    """Edge+FSM gives the rates' ratio as 0.1. As in EdgeConnect, it is the critic that is slower."""
    return adams(generator, critic, 1e-4, (0.0, 0.9), pace=0.1)


def repair_edges(generator: nn.Module, critic: nn.Module, batch: Batch, entropy: float = 0) -> Iterator[Update]:
    """`entropy` is the weight of a cross-entropy, which neither paper has."""
    shades, edges = grey(batch["image"]), generator(batch["image"], batch["hole"], batch["contours"])
    fake = torch.cat([shades, edges], 1)
    on_real, on_fake = critic(torch.cat([shades, batch["true_edges"]], 1)), critic(fake)
    yield Update.of(
        "generator",
        adversarial=(1, logistic_generator(on_fake[-1])),
        feature_matching=(10, feature_distance(on_fake, on_real)),
        entropy=(entropy, line_entropy(edges, batch["true_edges"], batch["hole"])),
    )
    yield Update.of("critic", critic=(1, logistic_critic(on_real[-1], critic(fake.detach())[-1])))
