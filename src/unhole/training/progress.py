"""How far a run has come, and how its budget is shared among its stages."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass
class Progress:
    step: int = 0
    seconds: float = 0.0  # spent in steps
    stage: int = 0
    stage_step: int = 0  # the step and the time at which this stage began
    stage_seconds: float = 0.0
    paints: bool = False  # whether the part that paints has learned anything


@dataclass(frozen=True)
class Budget:
    """In steps or else in minutes, for all stages together."""

    shares: Sequence[float]
    steps: int | None = None
    minutes: float | None = None

    @property
    def total(self) -> float:
        return self.steps or 60 * (self.minutes or 0)

    def spent(self, at: Progress) -> float:
        return at.step if self.steps else at.seconds

    def end(self, stage: int) -> float:
        """Of a stage. Each has at least one step, unless there are too few even for the later ones."""
        end = self.total * list(itertools.accumulate(self.shares))[stage] / sum(self.shares)
        if not self.steps:
            return end
        return min(max(round(end), stage + 1), self.steps - (len(self.shares) - 1 - stage))

    def fraction(self, at: Progress) -> float:
        """How much of its present stage a run has done: 1 or more once that is over."""
        began, end = (at.stage_step if self.steps else at.stage_seconds), self.end(at.stage)
        if not self.steps and at.step == at.stage_step:
            return 0.0
        return (self.spent(at) - began) / (end - began) if end > began else math.inf
