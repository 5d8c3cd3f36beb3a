"""The schedule, with workers that answer at once."""

from concurrent.futures import Future

import pytest

from unhole import UnholeError
from unhole.batch import schedule
from unhole.batch.listing import Item
from unhole.batch.memory import Size
from unhole.batch.worker import Order, Outcome

MEMORY, LIMIT = 4 << 30, 500_000_000


class Workers:
    """A picture's name is its number of megapixels, or says that it kills its worker, or that it is greedy."""

    count, memory, share = 4, MEMORY, MEMORY // 4

    def __init__(self):
        self.given, self.taken, self.stopped = [], [], set()

    def has_room(self, taken):
        self.taken += [taken] * (taken <= MEMORY)
        return taken <= MEMORY

    def submit(self, order, memory):
        future, name = Future(), order.item.name
        self.given.append((name, order.max_pixels))
        if name == "greedy" and memory == MEMORY:
            future.set_result(Outcome("done"))
        elif name in ("poison", "greedy", "insatiable"):
            self.stopped |= {future} if name != "poison" else set()
            future.set_exception(RuntimeError("killed"))
        elif (pixels := int(name) * 10**6) > order.max_pixels:
            future.set_result(Outcome("failed", size=Size(pixels)))
        else:
            future.set_result(Outcome("done"))
        return future


def worked(*names):
    workers, orders = Workers(), (Order(None, None, Item(str(name), ""), 0, False) for name in names)
    ended = [(order.item.name, outcome) for order, outcome in schedule.worked(orders, workers, LIMIT)]
    assert sorted(name for name, _ in ended) == sorted(map(str, names))
    return dict(ended), workers


def test_a_huge_picture_is_decoded_only_once_memory_is_set_aside_for_it():
    ended, workers = worked(1, 2, 70, 3, 4, 5, 6, 7)
    assert {outcome.status for outcome in ended.values()} == {"done"}
    first, second = (pixels for name, pixels in workers.given if name == "70")
    assert 4 * Size(first).likely <= MEMORY
    assert second == 70_000_000
    assert max(workers.taken) < Size(second).likely + Size().likely  # so it ran alone


@pytest.mark.parametrize(("size", "cause"), [(400, "memory"), (600, "over the limit")])
def test_one_that_cannot_fit_fails_undecoded(size, cause):
    ended, workers = worked(1, size, 2)
    assert cause in ended[str(size)].message
    assert max(pixels for _, pixels in workers.given) < 10**8


def test_a_file_that_kills_workers_is_given_up_and_the_rest_go_on():
    ended, workers = worked(1, "poison", 2)
    assert [ended[name].status for name in ("1", "poison", "2")] == ["done", "failed", "done"]
    assert [name for name, _ in workers.given].count("poison") == schedule.ATTEMPTS


def test_a_picture_whose_worker_was_stopped_for_its_memory_is_tried_alone():
    ended, workers = worked(1, "greedy", "insatiable", 2)
    assert [name for name, outcome in ended.items() if outcome.status != "done"] == ["insatiable"]
    assert "4096 MB are allowed" in ended["insatiable"].message
    assert [name for name, _ in workers.given].count("insatiable") == 2


def test_workers_that_never_answer_end_the_run():
    with pytest.raises(UnholeError, match="as soon as they start"):
        worked(*["poison"] * 100)
