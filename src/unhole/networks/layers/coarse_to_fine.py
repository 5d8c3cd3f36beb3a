"""DeepFill's generator (Yu et al. 2018): a coarse network, then one with a dilated and an attending branch."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from unhole.networks.layers.attention import patch_weights, transfer_patches
from unhole.networks.layers.basic import touched
from unhole.networks.layers.stack import Layer, Stack

GATED_WIDTHS = (12, 24, 48, 96)  # of DeepFill v2, after gating
GATED_CRITIC = (64, 128, 256, 256, 256, 256)


class CoarseToFine(nn.Module):
    """`inputs` are the two networks' numbers of channels. Neither ends in an activation."""

    def __init__(self, layer: Layer, widths: Sequence[int], inputs: tuple[int, int], cout: int = 3) -> None:
        super().__init__()
        last, a, b, c = widths

        def encoder(cin: int, first: int, second: int) -> Stack:
            return Stack(layer, cin).then(a, size=5).halve(first).then(b).halve(second).then(c, c)

        def decoded(stack: Stack) -> Stack:
            return stack.then(c, c).enlarge().then(b, b).enlarge().then(a, last).end(cout)

        self.coarse = decoded(encoder(inputs[0], b, c).dilate(2, 4, 8, 16))
        self.dilated = encoder(inputs[1], a, b).dilate(2, 4, 8, 16)
        self.before, self.after = encoder(inputs[1], a, c).append(nn.ReLU()), Stack(layer, c).then(c, c)
        self.decoder = decoded(Stack(layer, 2 * c))

    def refined(self, x: Tensor, hole: Tensor) -> Tensor:
        features = self.before(x)
        weights = patch_weights(features[:, :, ::2, ::2], touched(hole, 8), 3, spread=True)
        return self.decoder(torch.cat([self.dilated(x), self.after(transfer_patches(weights, features))], 1)).float()
