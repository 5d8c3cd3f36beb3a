"""The jobs by the names that the command, folders and HTTP give them."""

from unhole.jobs import Job
from unhole.jobs.colorize import Colorize
from unhole.jobs.extend import Extend
from unhole.jobs.find import Find
from unhole.jobs.remove import Remove
from unhole.jobs.restore import Restore

JOBS: dict[str, type[Job]] = {"fill": Remove, "mask": Find, "restore": Restore, "colorize": Colorize, "extend": Extend}
