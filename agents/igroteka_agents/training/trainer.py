"""What a run needs of the thing that learns."""

from pathlib import Path
from typing import Protocol

from igroteka_agents.policies.network import Network
from igroteka_agents.training.history import History, Recorder


class Trainer(Protocol):
    """It is made from a task and a config, and then refuses a pair that cannot work."""

    @property
    def steps(self) -> int: ...

    @property
    def history(self) -> History: ...

    def network(self) -> Network:
        """The policy as it stands."""

    def restore(self, folder: Path) -> None:
        """Go on from the folder's newest checkpoint, if it has one."""

    def train(self, folder: Path, recorder: Recorder) -> None:
        """Spend the rest of the budget, keeping a checkpoint and the policy file in `folder`."""

    def finish(self, folder: Path) -> None:
        """Write the final files."""

    def close(self) -> None: ...
