"""Show a run: a progress bar, TensorBoard, and sheets of the averaged network's samples."""

import io
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from unhole.atomic import publish
from unhole.networks.recipe import Network
from unhole.training.checkpoint import Tensors
from unhole.training.progress import Budget, Progress
from unhole.training.trials import trial

SHOWN, COLUMNS = 12, 2  # samples on a sheet
RARER = 1.1  # a sheet is drawn once the steps have grown by this factor


class Monitor:
    def __init__(self, run: Path, budget: Budget, at: Progress, samples: Tensors, unseen: bool) -> None:
        self.run, self.budget, self.group = run, budget, "held-out" if unseen else "seen"
        self.samples = list(zip(samples["image"].numpy(), samples["hole"].numpy(), strict=True))
        # Steps after the checkpoint may be on record from a run that was killed.
        self.board = SummaryWriter(run / "tensorboard", purge_step=at.step + 1)
        unit = "steps" if budget.steps else "s"
        layout = "{l_bar}{bar}| {n:.0f}/{total:.0f} " + unit + " [{remaining} left{postfix}]"
        self.bar = tqdm(
            total=budget.total, initial=min(budget.spent(at), budget.total), bar_format=layout, disable=None
        )
        self.terms: dict[str, list[torch.Tensor]] = defaultdict(list)
        self.logged, self.drawn = (at.step, at.seconds), 0
        if at.step:
            self.bar.write(f"{run} holds {at.step} steps, {at.seconds / 60:.1f} minutes; going on from there.")

    def note(self, at: Progress, stage: str, terms: Tensors) -> None:
        for name, value in terms.items():
            self.terms[f"{stage}/{name}"].append(value.float().mean())
        self.bar.set_description(stage, refresh=False)
        self.bar.update(min(self.budget.spent(at), self.budget.total) - self.bar.n)

    def log(self, at: Progress, batch: int) -> dict[str, float]:
        """Record the means of the terms since the last time."""
        means = {name: torch.stack(values).mean().item() for name, values in self.terms.items()}
        if means:
            means["pictures a second"] = batch * (at.step - self.logged[0]) / (at.seconds - self.logged[1])
            self.bar.set_postfix_str(f"{means['pictures a second']:.1f} pictures/s")
        for name, value in means.items():
            self.board.add_scalar(name, value, at.step)
        self.terms.clear()
        self.logged = at.step, at.seconds
        return means

    def show(self, at: Progress, net: Network, means: dict[str, float], *, last: bool) -> None:
        """Score the samples. Sheets grow rarer, so that a week's run does not fill the disk with them."""
        rows, scores = [], defaultdict(list)
        for image, hole in self.samples:
            panels, scored = trial(net, image, hole)
            rows.append(np.hstack(panels))
            for name, value in scored.items():
                scores[name].append(value)
        if last or at.step >= RARER * self.drawn:
            self._draw(at.step, rows[:SHOWN])
        found = {f"{self.group}/{name}": float(np.mean(values)) for name, values in scores.items()}
        for name, value in found.items():
            self.board.add_scalar(name, value, at.step)
        self.board.flush()
        figures = ", ".join(f"{name} {value:.4g}" for name, value in (found | means).items())
        self.bar.write(f"step {at.step}, {at.seconds / 60:.1f} minutes: {figures}")

    def _draw(self, step: int, rows: list[np.ndarray]) -> None:
        sheet = np.vstack([np.hstack(rows[first : first + COLUMNS]) for first in range(0, len(rows), COLUMNS)])
        Image.fromarray(sheet).save(file := io.BytesIO(), "JPEG", quality=95, subsampling=0)
        (self.run / "samples").mkdir(exist_ok=True)
        publish([file.getvalue()], self.run / "samples" / f"{step:08}.jpg", overwrite=True)
        self.board.add_image("samples", sheet, step, dataformats="HWC")
        self.drawn = step

    def close(self) -> None:
        self.bar.close()
        self.board.close()
