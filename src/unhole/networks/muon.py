"""The Muon optimiser (Jordan et al. 2024). PyTorch's own takes no convolutions, and one matrix at a time."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import AdamW, Optimizer


class Muon(Optimizer):
    """Orthogonalised momentum, scaled to the size of AdamW's updates. Matrices of one shape are done together."""

    def __init__(self, groups: Iterable[dict[str, Any]]) -> None:
        super().__init__(groups, {"weight_decay": 0.0})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            alike = defaultdict(list)
            for matrix in group["params"]:
                alike[matrix.shape].append(matrix)
            torch._foreach_mul_(group["params"], 1 - group["lr"] * group["weight_decay"])
            for shape, matrices in alike.items():
                gradient, state = torch.stack([m.grad for m in matrices]).flatten(2), self.state[matrices[0]]
                if not state:
                    state["momentum"] = torch.zeros_like(gradient)
                update = orthogonalised(gradient.lerp(state["momentum"].lerp_(gradient, 0.1), 0.9))
                rate = group["lr"] * 0.2 * max(update.shape[1:]) ** 0.5
                torch._foreach_add_(matrices, update.reshape(-1, *shape).unbind(), alpha=-rate)


def optimisers_for(net: nn.Module, matrices: list[nn.Parameter], rate: float) -> dict[str, Optimizer]:
    """Muon for these weights, and AdamW for all others that learn."""
    others = [p for p in net.parameters() if p.requires_grad and all(p is not matrix for matrix in matrices)]
    return {
        "matrices": Muon([{"params": matrices, "lr": rate, "weight_decay": 0.05}]),
        "others": AdamW(others, rate, weight_decay=0, fused=True),
    }


def orthogonalised(matrices: Tensor) -> Tensor:
    """With every singular value brought near 1, by five Newton-Schulz steps."""
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    tall = x.shape[1] > x.shape[2]
    x = (x.mT if tall else x).to(torch.bfloat16 if x.is_cuda else x.dtype)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.7750, alpha=2.0315), x, beta=3.4445)
    return (x.mT if tall else x).float()
