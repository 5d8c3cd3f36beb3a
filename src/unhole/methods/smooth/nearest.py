"""Give each pixel the value of the nearest known one, exactly."""

from unhole.geometry import nearest
from unhole.methods.base import Request, Result


def fill(request: Request) -> Result:
    sources = nearest(request.hole)
    return Result(request.image.reshape(sources.size, -1)[sources], sources=sources)
