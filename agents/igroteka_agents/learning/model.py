"""A network with all that stands around it: its view, its normalizers, and perhaps a memory."""

import inspect
from typing import Any, NamedTuple

import numpy as np
import torch
from gymnasium.spaces import Box
from torch import Tensor, nn

from igroteka.support.mistakes import BadType, BadValue, refuse_unknown
from igroteka_agents import names
from igroteka_agents.envs import Env, Envs, spaces_of
from igroteka_agents.learning.categorical import Categorical
from igroteka_agents.learning.linked import Linked, Links
from igroteka_agents.learning.normalizer import InputNormalizer, Normalizer
from igroteka_agents.learning.view import View, spec_of
from igroteka_agents.limits import check_weights
from igroteka_agents.networks.architecture import Architecture
from igroteka_agents.networks.memory import Memory
from igroteka_agents.networks.spec import NetworkSpec
from igroteka_agents.policies.network import Values


class Inputs(NamedTuple):
    """Each has a row for every lane. For several steps, all but `state` have the step first."""

    observations: Tensor  # as the view leaves them, and not yet normalized
    masks: Tensor
    starts: Tensor  # of episodes, where the state is forgotten
    state: Tensor  # before the first of these steps
    rows: Tensor | None = None  # those whose outputs are wanted, if not all are


class Outputs(NamedTuple):
    """A row for each lane, step after step."""

    distribution: Categorical  # with the network's `scores`
    values: Tensor  # normalized
    state: Tensor  # of each lane, after the last step
    extras: dict[str, Tensor]  # whatever else the network returned


class Model(nn.Module):
    def __init__(self, envs: Env | Envs, architecture: Architecture, values: Values) -> None:
        super().__init__()
        self.architecture, self.values = architecture, values
        whole = spec_of(envs, has_critic=values == "critic")
        self.view = View(whole, architecture)
        self.spec = spec = self.view.spec
        self.network: Any = _network(spec, architecture)
        self._rows: int = getattr(self.network, "rows", 1)
        self._own_state: int = getattr(self.network, "state_size", 0)
        self._takes_masks = "masks" in inspect.signature(self.network.forward).parameters
        self.normalizer = self._input_normalizer(spaces_of(envs)[0])
        self.value_normalizer = Normalizer()
        self.state_size = self._own_state + architecture.memory
        features = self._try_out(spaces_of(envs)[0]).shape[1]
        width = architecture.memory
        check_weights(3 * width * (features + width))
        self.memory = Memory(features, width, spec.outputs) if width else None
        for key in names.NOT_FOR_Q_VALUES if values == "q" else ():
            if getattr(architecture, key):
                raise BadValue(f"{key} is for a policy, and this learner has Q-values")
        self.links = Links(spec.action_sizes) if architecture.linked else None

    @property
    def heads(self) -> list[nn.Linear]:
        """The layers that give outputs, from that of the scores."""
        linears = [layer for layer in self.network.modules() if isinstance(layer, nn.Linear)]
        widths = self.spec.outputs, self.spec.choices
        found = [x for x in linears if x.out_features in widths][-1:]
        found += [x for x in linears if x.out_features == 1 and x not in found]
        return [
            *getattr(self.network, "heads", found),
            *([self.memory.head] if self.memory else []),
        ]

    def forward(self, inputs: Inputs) -> Outputs:
        if self.network.training != torch.is_grad_enabled():  # for dropout and its like
            self.network.train(torch.is_grad_enabled())
        observations, masks, starts, state, rows = inputs
        if starts.ndim == 2:
            observations, masks = observations.flatten(0, 1), masks.flatten(0, 1)
        else:
            starts = starts[None]
        scaled, own = self.normalizer(observations), state[:, : self._own_state]
        outputs, extras, own = self._think(scaled, masks, starts, own)
        if self.memory is not None:
            features = torch.unflatten(_features(scaled, extras), 0, (len(starts.unbind()), -1))
            recalled, state = self.memory(features, starts, state[:, self._own_state :])
            outputs = outputs + recalled.flatten(0, 1)
        if self._own_state:
            state = torch.cat([own, state], dim=1) if self.memory else own
        if rows is not None:
            outputs, masks, extras = (
                outputs[rows],
                masks[rows],
                {k: extras[k][rows] for k in extras},
            )
        return Outputs(*self._split(outputs, masks), state, extras)

    def final_masks(self, observations: Tensor) -> Tensor:
        """The last observation of an episode has none. Where actions have rows, zeros are none."""
        if self._rows > 1:
            return observations.reshape(len(observations), self._rows, -1).ne(0).any(dim=2)
        return observations.new_ones((len(observations), self.spec.choices), dtype=torch.bool)

    def _think(
        self, scaled: Tensor, masks: Tensor, starts: Tensor, state: Tensor
    ) -> tuple[Tensor, dict[str, Tensor], Tensor]:
        """A network with a state of its own takes one step at a time."""
        if not self._own_state:
            return *self._call(scaled, masks), state
        steps, count = [], len(starts.unbind())
        by_step = (torch.unflatten(each, 0, (count, -1)).unbind() for each in (scaled, masks))
        for seen, allowed, first in zip(*by_step, starts.unbind(), strict=True):
            steps.append(self._call(seen, allowed, state=state * ~first[:, None]))
            state = steps[-1][1]["state"]
        extras = {key: torch.cat([extras[key] for _, extras in steps]) for key in steps[0][1]}
        return torch.cat([outputs for outputs, _ in steps]), extras, state

    def _call(self, scaled: Tensor, masks: Tensor, **more: Tensor) -> tuple[Tensor, Any]:
        found = self.network(scaled, **more, **{"masks": masks} if self._takes_masks else {})
        return found if isinstance(found, tuple) and len(found) == 2 else (found, {})

    def _split(self, outputs: Tensor, masks: Tensor) -> tuple[Categorical, Tensor]:
        if self.values == "critic":
            scores, values = torch.split(outputs, [self.spec.choices, 1], dim=1)
            return self._distribution(scores, masks), values[:, 0]
        distribution = self._distribution(outputs, masks)
        if self.values == "none" or torch.is_grad_enabled():  # only targets need the best score
            return distribution, outputs.new_zeros(outputs.shape[0])
        return distribution, torch.stack([x.amax(dim=1) for x in distribution.parts()]).mean(dim=0)

    def _distribution(self, scores: Tensor, masks: Tensor) -> Categorical:
        given = scores, masks, self.spec.action_sizes
        return Categorical(*given) if self.links is None else Linked(*given, self.links())

    def _input_normalizer(self, space: Any) -> InputNormalizer:
        """Bytes that go up to 255 are shares of that. An image's are not normalized further."""
        spec, picture = self.spec, self.spec.picture
        unit = 255.0 if space.dtype == np.uint8 and space.high.min() == 255 else 1.0
        unscaled = getattr(self.network, "unscaled", slice(None if is_image(space) else 0))
        first = np.arange(spec.inputs)[unscaled][:1].tolist()
        factor = 1.0 if picture and picture.codes and first == [picture.start] else 1 / unit
        floor = self.architecture.least_variance
        return InputNormalizer(spec.inputs, self._rows, unscaled, factor, unit, floor)

    @torch.no_grad()
    def _try_out(self, space: Any) -> Tensor:
        """Refuse a network that does not keep the contract; return what a memory would read."""
        spec, lanes = self.spec, 3
        seen = torch.tensor(np.zeros((lanes, *space.shape)).clip(space.low, space.high)).float()
        scaled, masks = self.normalizer(self.view(seen)), torch.ones(lanes, spec.choices)
        state = {"state": torch.zeros(lanes, self._own_state)} if self._own_state else {}
        self.network.eval()
        outputs, extras = self._call(scaled, masks.bool(), **state)
        name = self.architecture.network
        if not (isinstance(outputs, Tensor) and isinstance(extras, dict)):
            raise BadType(f"{name} must return a tensor, or a tensor and a dict of further ones")
        if outputs.shape != (lanes, spec.outputs):
            raise BadValue(
                f"{name} must return the shape (lanes, spec.outputs), which for {lanes} lanes is "
                f"{lanes, spec.outputs}, not {tuple(outputs.shape)}"
            )
        if state and getattr(extras.get("state"), "shape", None) != state["state"].shape:
            raise BadValue(f"{name} has a state_size, so it must return a `state` of that width")
        return _features(scaled, extras)


def is_image(space: Box) -> bool:
    return len(space.shape) == 3 and space.dtype == np.uint8


def _network(spec: NetworkSpec, architecture: Architecture) -> nn.Module:
    """It is given the keys of layers that it has a parameter for, and `network_settings`."""
    name, own = str(architecture.network), architecture.network_settings
    kind, foreign = names.network(name), names.is_foreign(name)
    parameters, wanted = inspect.signature(kind).parameters, names.keys_of(name)
    given = architecture.model_dump(include=wanted, exclude_defaults=foreign) | own
    if not any(each.kind is each.VAR_KEYWORD for each in parameters.values()):
        refuse_unknown(own, tuple(parameters)[1:], f"setting of {name}")
    if not foreign:
        with torch.device("meta"):  # it takes no memory
            check_weights(sum(each.numel() for each in kind(spec, **given).parameters()))
    if not isinstance(network := kind(spec, **given), nn.Module):
        raise BadType(f"the network {name} must be a torch.nn.Module, not {network!r}")
    for each in [*inspect.signature(network.forward).parameters.values()][1:]:
        needed = each.default is each.empty and each.kind is each.POSITIONAL_OR_KEYWORD
        if needed and each.name not in ("masks", "state" * hasattr(network, "state_size")):
            raise BadType(
                f"{name}.forward takes {each.name!r}; after the observations it can have only "
                "`masks`, and with a state_size `state`"
            )
    return network


def _features(scaled: Tensor, extras: dict[str, Tensor]) -> Tensor:
    """What a memory reads."""
    if (features := extras.get("features")) is None:
        return scaled.flatten(1)
    return features.flatten(1, -2).mean(dim=1) if features.ndim > 2 else features
