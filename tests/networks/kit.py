"""Small recipes, batches and holes for the networks' tests."""

import numpy as np
import torch
from scenes import box, photo

from unhole.networks.recipe import Moment
from unhole.training.loader import on_device
from unhole.training.settings import Design


def network(name, size=32, **options):
    torch.manual_seed(0)
    return Design(name, {"width": 0.0625, **options}, size).build().eval()


def recipe(name, size=32, **options):
    design = Design(name, {"width": 0.0625, **options}, size)
    return design.recipe(network(name, size, **options).train(), design.parsed(), size)


def square(size, first, last, count=1):
    hole = torch.zeros(count, 1, size, size)
    hole[..., first:last, first:last] = 1
    return hole


def noise(*shape):
    torch.manual_seed(sum(shape))
    return torch.rand(shape) * 2 - 1


def batch(whole, size=32):
    """Two pictures, with all the planes that this recipe adds."""
    hole = box((size, size), (8, 24), (8, 24))
    cases = [{"image": x, "hole": hole, **whole.annotate(x, hole)} for x in (photo((size, size), n) for n in (0, 1))]
    return on_device({key: torch.from_numpy(np.stack([case[key] for case in cases])) for key in cases[0]}, "cpu")


def updates(whole, stage=0, size=32, step=0, progress=0.0):
    return list(whole.stages()[stage].step(batch(whole, size), Moment(step, progress, 2)))


def taught(whole, stage):
    """The parts of the network whose weights a step of this stage changes."""
    before = {name: value.clone() for name, value in whole.net.named_parameters()}
    stage = whole.stages()[stage]
    optimisers = stage.optimisers()
    for update in stage.step(batch(whole), Moment(0, 0.5, 2)):
        (optimiser,) = (optimisers[name] for name in update.optimisers)
        update.loss.backward(inputs=optimiser.param_groups[0]["params"])
        optimiser.step()
    return {name.split(".")[0] for name, value in whole.net.named_parameters() if not torch.equal(value, before[name])}
