"""What the jobs that fill by a method of the user's choice have in common."""

import dataclasses
import functools
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

from unhole.checks import UnknownName
from unhole.jobs import Job
from unhole.jobs.marks import PathLike
from unhole.methods import registry
from unhole.methods.base import Method


@dataclass(frozen=True, kw_only=True)
class FillingJob(Job):
    if TYPE_CHECKING:
        method: PathLike = "auto"  # one of the job's parameters
    options: dict[str, Any] = field(default_factory=dict)  # the method's

    @classmethod
    def of(cls, **arguments: Any) -> Self:
        """Keywords that the job does not know join the method's `options`."""
        own = taken(cls, arguments)
        own["options"] = (own.get("options") or {}) | arguments
        try:
            return cls(**own)
        except UnknownName as error:
            raise error.among(cls.parameters()) from None

    @functools.cached_property
    def filler(self) -> Method:
        return registry.find(self.method, **self.options)

    def __getstate__(self) -> dict[str, Any]:
        """A worker loads the network for itself."""
        return {name: value for name, value in vars(self).items() if name != "filler"}


def taken(job: type[Job], arguments: dict[str, Any]) -> dict[str, Any]:
    """Those of the arguments that are this job's, which are taken out of them."""
    return {one.name: arguments.pop(one.name) for one in dataclasses.fields(job) if one.name in arguments}
