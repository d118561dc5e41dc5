"""Workers that `torchrun` has started, on any machines. They meet through `torch.distributed`."""

import atexit
import functools
import textwrap
from datetime import timedelta
from typing import Any

from torch import Tensor, distributed

from igroteka_agents.teams.team import Team, WorkerFailed

_FOREVER = timedelta(days=20)


class LaunchedTeam(Team):
    def __init__(self) -> None:
        """A script may have joined its peers already."""
        super().__init__()
        if not distributed.is_initialized():
            distributed.init_process_group("gloo")
            atexit.register(distributed.destroy_process_group)
        self.rank, self.size = distributed.get_rank(), distributed.get_world_size()
        self._group: Any = distributed.new_group(backend="gloo", timeout=_FOREVER)

    def _sum(self, flat: Tensor, patience: float) -> None:
        options = distributed.AllreduceOptions()
        options.timeout = timedelta(seconds=min(patience, _FOREVER.total_seconds()))
        try:
            self._group.allreduce([flat], options).wait()
        except RuntimeError as error:
            cause = textwrap.shorten(str(error).partition("] ")[2] or str(error), 120)
            raise WorkerFailed(f"another worker has ended or hangs: {cause}") from None


@functools.cache
def launched_team() -> Team:
    return LaunchedTeam()
