"""Keep the workers busy, within their memory, and see every file through even if workers die."""

from collections import deque
from collections.abc import Container, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import NamedTuple, Protocol

from unhole.batch.memory import PER_BYTE, PER_PIXEL, WORKER, Size
from unhole.batch.worker import Order, Outcome
from unhole.errors import UnholeError

USUAL_PIXELS = 30_000_000  # a worker takes up a larger picture only once memory is set aside for it
USUAL_HOLE = 0.03  # of a large picture that has not been decoded yet, so that few have to be decoded twice
ATTEMPTS = 3


class Workers(Protocol):
    memory: int  # bytes for the orders that are out on one machine
    share: int  # of that for each worker, when all are busy

    @property
    def count(self) -> int:
        """How many orders to have out at once."""

    @property
    def stopped(self) -> Container["Future[Outcome]"]:
        """Those whose workers were stopped for taking too much memory."""

    def has_room(self, taken: int) -> bool:
        """Whether orders that take so many bytes together may be out."""

    def submit(self, order: Order, memory: int) -> "Future[Outcome]":
        """The future raises if the worker dies."""


class _Turn(NamedTuple):
    order: Order
    deaths: int = 0


def worked(orders: Iterable[Order], workers: Workers, max_pixels: int) -> Iterator[tuple[Order, Outcome]]:
    """Each order with its outcome, as they end.

    No header is read here. A worker hands back a picture or hole that is too large for its share, and it goes out
    again.
    """
    usual = min(max_pixels, USUAL_PIXELS, max((workers.share - WORKER) // (PER_PIXEL + PER_BYTE), 1_000_000))
    fresh = (_Turn(o._replace(max_pixels=usual, memory=Size(usual, 0, o.item.size).likely)) for o in orders)
    waiting: deque[_Turn] = deque()
    out: dict[Future[Outcome], _Turn] = {}
    answered = deaths = 0
    while True:
        while len(out) < workers.count and (turn := waiting.popleft() if waiting else next(fresh, None)):
            if (least := Size(file=turn.order.item.size).least) > workers.memory:
                yield turn.order, _too_large(least, workers)
            elif out and not workers.has_room(sum(other.order.memory for other in (turn, *out.values()))):
                waiting.appendleft(turn)
                break
            else:
                out[workers.submit(turn.order, min(turn.order.memory, workers.memory))] = turn
        if not out:
            return
        for future in wait(out, return_when=FIRST_COMPLETED).done:
            order, died = out.pop(future)
            if not (error := future.exception()):
                following, answered = _after_answer(order, future.result(), workers, max_pixels), answered + 1
            elif future in workers.stopped:
                alone = order._replace(memory=workers.memory, overwrite=True)
                following = alone if order.memory < workers.memory else _too_large(workers.memory, workers)
            elif (deaths := deaths + 1) > ATTEMPTS * workers.count + 1 and not answered:
                raise UnholeError(f"The workers die as soon as they start: {error}") from error
            elif (died := died + 1) < ATTEMPTS:
                following = order._replace(overwrite=True)  # it may have died just after writing
            else:
                following = Outcome("failed", f"Its worker died {ATTEMPTS} times, perhaps for lack of memory.")
            if isinstance(following, Order):
                waiting.append(_Turn(following, died))
            else:
                yield order, following


def _after_answer(order: Order, outcome: Outcome, workers: Workers, max_pixels: int) -> Order | Outcome:
    """The outcome; or for a picture that was handed back, an order with room for it."""
    if not (size := outcome.size):
        return outcome
    if size.pixels > max_pixels:
        return Outcome("failed", f"It takes {size.pixels:,} pixels, over the limit of {max_pixels:,}.")
    if size.least > workers.memory:
        return _too_large(size.least, workers)
    memory = size._replace(hole=size.hole or int(USUAL_HOLE * size.pixels)).likely
    return order._replace(max_pixels=max(order.max_pixels, size.pixels), memory=max(order.memory, memory))


def _too_large(need: int, workers: Workers) -> Outcome:
    return Outcome("failed", f"It needs over {need >> 20} MB of memory, and {workers.memory >> 20} MB are allowed.")
