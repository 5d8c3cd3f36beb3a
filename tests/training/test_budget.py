import numpy as np

from unhole.training.progress import Budget, Progress


def walk(budget, seconds=1.0):
    """The stage of each step."""
    at, stages = Progress(), []
    for at.stage in range(len(budget.shares)):
        at.stage_step, at.stage_seconds = at.step, at.seconds
        while (fraction := budget.fraction(at)) < 1:
            assert fraction >= 0
            at.step, at.seconds = at.step + 1, at.seconds + seconds
            stages.append(at.stage)
    return stages


def test_steps_cover_all_stages_exactly():
    rng = np.random.default_rng(0)
    for _ in range(300):
        shares, steps = rng.uniform(0.01, 1, rng.integers(1, 5)) ** 3, int(rng.integers(1, 60))
        stages = walk(Budget(shares.tolist(), steps))
        assert (len(stages), stages[-1]) == (steps, len(shares) - 1)
        if steps >= 40 and shares.min() / shares.sum() > 0.05:
            assert np.abs(np.bincount(stages) - steps * shares / shares.sum()).max() <= 1


def test_a_tiny_stage_still_gets_a_step():
    assert walk(Budget([90, 0.1, 400], 6)) == [0, 1, 2, 2, 2, 2]


def test_minutes_cover_all_stages():
    assert np.bincount(walk(Budget([1, 3], minutes=2))).tolist() == [30, 90]
    assert walk(Budget([1, 3], minutes=0.001)) == [0, 1]
