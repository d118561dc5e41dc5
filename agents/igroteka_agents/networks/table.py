"""The `table` network, for rows that relate to each other and to parts of the action."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from igroteka.support.mistakes import BadValue
from igroteka_agents.networks.mlp import HEAD_GAIN, MLP, Encoder, Extras, initialized
from igroteka_agents.networks.rows import RowLayers, through
from igroteka_agents.networks.spec import NetworkSpec, Table

GAIN = 3.0  # of the table's numbers, which are not normalized, as its rows must share a scale
IDENTITY_SPREAD = 0.3  # of the first weights that tell the rows apart


class TableNetwork(MLP):
    """The hidden layers read the sum of the rows. A row adds to the scores that go with it."""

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
        if (table := spec.table) is None:
            raise BadValue(
                "the table network needs an observation with fields that are marked as a Table, "
                "as those of the raid are, but it is shown none"
            )
        encoder = TableEncoder(spec, table, members or (24, 24), activation)
        super().__init__(spec, hidden, critic, activation, layer_norm, blocks, encoder)
        self._rows, self._acting, each = table.rows, table.acting, _scores_of_a_row(spec, table)
        self.row_head = initialized(nn.Linear(encoder.width, each), HEAD_GAIN) if each else None
        self._rest = spec.outputs - each * table.acting

    @property
    def heads(self) -> list[nn.Linear]:
        return [self.row_head, *super().heads] if self.row_head else super().heads

    def forward(self, observations: Tensor) -> tuple[Tensor, Extras]:
        others = self.others(observations)
        rows = self.encoder(observations, others)
        outputs, extras = self.decide(rows.sum(dim=1) / math.sqrt(self._rows), others)
        if self.row_head is None:
            return outputs, extras
        scores = through(rows.flatten(0, 1), [self.row_head], nn.ReLU(), last_too=False)
        scores = scores.view(-1, self._rows, self.row_head.out_features)[:, : self._acting]
        return outputs + functional.pad(scores.flatten(1), (0, self._rest)), extras


class TableEncoder(Encoder):
    """A row has its own columns, and each relation times all columns, in both directions."""

    def __init__(
        self, spec: NetworkSpec, table: Table, widths: Sequence[int], activation: str
    ) -> None:
        super().__init__()
        self._columns = [spec.layout[name] for name in table.columns]
        self._relations = [spec.layout[name] for name in table.relations]
        self.parts, self.width = [*self._columns, *self._relations], widths[-1]
        self._count = table.rows
        inputs = (len(table.columns) + 1) * (1 + 2 * len(table.relations))
        context = spec.inputs - sum(part.stop - part.start for part in self.parts)
        self.rows = RowLayers(inputs, context, widths, activation)
        self.identities = nn.Parameter(IDENTITY_SPREAD * torch.randn(table.rows, widths[0]))

    @property
    def readers(self) -> list[nn.Linear]:
        return self.rows.readers

    def forward(self, inputs: Tensor, others: Tensor) -> Tensor:
        count = self._count
        filled = [
            functional.pad(inputs[:, part], (0, count - (part.stop - part.start)))
            for part in self._columns
        ]
        even = inputs.new_full((inputs.shape[0], count), 1 / count)  # gives a relation's means
        known = [columns := GAIN * torch.stack([*filled, even], dim=1)]
        for part in self._relations:
            relation = inputs[:, part].reshape(-1, count, count)
            known += [columns @ relation, columns @ relation.transpose(1, 2)]
        rows = torch.cat(known, dim=1).transpose(1, 2)
        return self.rows(rows, others, self.identities)  # type: ignore[no-any-return]


def _scores_of_a_row(spec: NetworkSpec, table: Table) -> int:
    sizes, acting = spec.action_sizes, table.acting
    if len(sizes) == 1 and 0 < acting <= sizes[0]:
        return 1
    if len(sizes) < acting or len(set(sizes[:acting])) > 1:
        raise BadValue(
            f"{acting} rows of the table act, so the action needs as many choices, or must begin "
            f"with as many parts of one size, but it has the sizes {list(sizes)}"
        )
    return sizes[0] if acting else 0
