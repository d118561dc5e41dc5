"""The `columns` network, for a map in whose columns things stack up, as in a well or on a board."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from igroteka.support.mistakes import BadValue
from igroteka_agents.networks.mlp import MLP, Encoder
from igroteka_agents.networks.rows import RowLayers, linear_layers, through
from igroteka_agents.networks.spec import Block, NetworkSpec

SPAN = 4  # the neighbouring columns that are read together
SUMMARY = 16, 4  # the layers that read a column by itself


class ColumnsNetwork(MLP):
    def __init__(
        self,
        spec: NetworkSpec,
        members: Sequence[int] | None = None,
        hidden: Sequence[int] = (64, 64),
        critic: Sequence[int] | None = None,
        activation: str = "relu",
        layer_norm: bool = False,
        blocks: int = 0,
    ) -> None:
        if (picture := spec.picture) is None:
            raise BadValue(
                "the columns network needs a map, such as obs_type 'cells', "
                f"but it is shown none, in the shape {spec.observation_shape}"
            )
        others = spec.inputs - (picture.part.stop - picture.start)
        encoder = ColumnsEncoder(picture, others, members or (32, 8), activation)
        super().__init__(spec, hidden, critic, activation, layer_norm, blocks, encoder)


class ColumnsEncoder(Encoder):
    """Sums up every column with the same layers, and then every few neighbours with others."""

    def __init__(self, picture: Block, others: int, widths: Sequence[int], activation: str) -> None:
        super().__init__()
        self.parts, self._picture = [picture.part], picture
        self._span = min(SPAN, picture.columns)
        self._places = picture.columns - self._span + 1
        cell = picture.codes - 1 if picture.codes > 2 else picture.channels
        self.column = linear_layers(picture.rows * cell, SUMMARY)
        self.neighbours = RowLayers(self._span * SUMMARY[-1], others, widths, activation)
        self.width = self._places * widths[-1]

    @property
    def readers(self) -> list[nn.Linear]:
        return self.neighbours.readers

    def forward(self, inputs: Tensor, others: Tensor) -> Tensor:
        picture = self._picture
        cells = inputs[:, picture.part].reshape(-1, *picture.shape).transpose(1, 2)
        if picture.codes > 2:
            cells = (cells == torch.arange(1, picture.codes, device=cells.device)).to(cells.dtype)
        columns = cells.reshape(-1, self.column[0].in_features)
        summed = through(columns, self.column, self.neighbours.activation, last_too=False)
        summed = summed.view(-1, picture.columns, self.column[-1].out_features)
        runs = torch.cat([summed[:, i : i + self._places] for i in range(self._span)], dim=2)
        return self.neighbours(runs, others).flatten(1)  # type: ignore[no-any-return]
