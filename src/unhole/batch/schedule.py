"""Keep the workers busy, within their memory, and see every file through even if workers die."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import NamedTuple, Protocol

from unhole.batch.worker import Order, Outcome
from unhole.errors import UnholeError

WORKER, PER_PIXEL, PER_BYTE = 400 << 20, 50, 3  # bytes that a job may take: to begin with, and by its picture and file
LEAST_PER_PIXEL = 12  # bytes that even a small fill takes
USUAL_PIXELS = 30_000_000  # a worker takes up a larger picture only once memory is set aside for it
ATTEMPTS = 3


class Workers(Protocol):
    memory: int  # bytes for the orders that are out on one machine
    share: int  # of that for each worker, when all are busy

    @property
    def count(self) -> int:
        """How many orders to have out at once."""

    def has_room(self, taken: int) -> bool:
        """Whether orders that take so many bytes together may be out."""

    def submit(self, order: Order, memory: int) -> "Future[Outcome]":
        """The future raises if the worker dies."""


class _Turn(NamedTuple):
    order: Order
    deaths: int = 0

    @property
    def memory(self) -> int:
        return WORKER + PER_PIXEL * self.order.max_pixels + PER_BYTE * self.order.item.size


def worked(orders: Iterable[Order], workers: Workers, max_pixels: int) -> Iterator[tuple[Order, Outcome]]:
    """Each order with its outcome, as they end.

    No header is read here. A worker hands back a picture that is too large for its share, and it goes out again.
    """
    usual = min(max_pixels, USUAL_PIXELS, max((workers.share - WORKER) // (PER_PIXEL + PER_BYTE), 1_000_000))
    fresh = (_Turn(order._replace(max_pixels=usual)) for order in orders)
    waiting: deque[_Turn] = deque()
    out: dict[Future[Outcome], _Turn] = {}
    answered = deaths = 0
    while True:
        while len(out) < workers.count and (turn := waiting.popleft() if waiting else next(fresh, None)):
            if (least := LEAST_PER_PIXEL * turn.order.max_pixels + 2 * turn.order.item.size) > workers.memory:
                need, room = least >> 20, workers.memory >> 20
                yield turn.order, Outcome("failed", f"It needs over {need} MB of memory, and {room} MB are allowed.")
            elif out and not workers.has_room(sum(other.memory for other in (turn, *out.values()))):
                waiting.appendleft(turn)
                break
            else:
                out[workers.submit(turn.order, min(turn.memory, workers.memory))] = turn
        if not out:
            return
        for future in wait(out, return_when=FIRST_COMPLETED).done:
            order, died = out.pop(future)
            if error := future.exception():
                if (deaths := deaths + 1) > ATTEMPTS * workers.count + 1 and not answered:
                    raise UnholeError(f"The workers die as soon as they start: {error}") from error
                if died + 1 < ATTEMPTS:  # it may have died just after writing
                    waiting.append(_Turn(order._replace(overwrite=True), died + 1))
                else:
                    yield order, Outcome("failed", f"Its worker died {ATTEMPTS} times, perhaps for lack of memory.")
                continue
            outcome, answered = future.result(), answered + 1
            if order.max_pixels < outcome.pixels <= max_pixels:
                waiting.append(_Turn(order._replace(max_pixels=outcome.pixels), died))
            elif outcome.pixels:
                yield order, Outcome("failed", f"It takes {outcome.pixels:,} pixels, over the limit of {max_pixels:,}.")
            else:
                yield order, outcome
