"""From a planner in torch to the layers of its policy file, which read raw observations."""

import numpy as np
from torch import Tensor, nn

from igroteka.support.mistakes import BadValue
from igroteka_agents.envs import charting
from igroteka_agents.learning.model import Model
from igroteka_agents.policies.fit import Fit
from igroteka_agents.policies.layers import Layer
from igroteka_agents.policies.network import Floats, Header
from igroteka_agents.specialists.planner.playing import TOLL_GAIN, LayeredPlanner


class PlannerExporter:
    def __init__(self, model: Model) -> None:
        if model.memory is not None or model.architecture.layer_norm:
            raise BadValue(
                "the planner remembers by its chart: it can have no memory or layer_norm"
            )
        self._model = model

    def __call__(self, _: object, fit: Fit, masks: bool, samples: bool) -> LayeredPlanner:
        model, network, choices = self._model, self._model.network, sum(fit.action_sizes)
        *trunk, head = map(_layer, network.actor.linears)
        shared = network.critic is None
        *valuing, value = (*trunk, head) if shared else map(_layer, network.critic.linears)
        spread, mean = _floats(model.value_normalizer.spread), _floats(model.value_normalizer.mean)
        value = Layer(value.weight[:, -1:] * spread, value.bias[-1:] * spread + mean)
        tolls, wishes = map(_layer, network.tolls_and_wishes)
        actor = [*trunk, Layer(head.weight[:, :choices], head.bias[:choices])]
        groups = {
            "": self._on_raw_inputs(actor),
            "critic_": [value] if shared and trunk else self._on_raw_inputs([*valuing, value]),
            "planner_": [
                *self._on_raw_inputs([tolls._replace(weight=tolls.weight * np.float32(TOLL_GAIN))]),
                *([wishes] if trunk else self._on_raw_inputs([wishes])),
            ],
        }
        arrays = {
            f"{prefix}{name}_{index}": np.ascontiguousarray(array)
            for prefix, layers in groups.items()
            for index, layer in enumerate(layers)
            for name, array in layer._asdict().items()
        }
        layout = {"architecture": "planner", "activation": model.architecture.activation}
        layout["critic_reads"] = "features" if shared and trunk else "inputs"
        return LayeredPlanner(
            Header(fit=fit, masks=masks, samples=samples, layers=dict(layout)), arrays
        )

    def _on_raw_inputs(self, layers: list[Layer]) -> list[Layer]:
        """With the normalizer folded into the first, and zeros for the numbers that are ignored."""
        normalizer, (weight, bias) = self._model.normalizer, layers[0]
        mean, shown = _floats(normalizer.mean), self._model.view.shown[: -charting().chart_size]
        others, scaled = (
            weight[: -len(mean)],
            weight[-len(mean) :] / _floats(normalizer.spread)[:, None],
        )
        wide = np.zeros((len(shown), len(bias)), np.float32)
        wide[shown] = scaled
        return [Layer(np.vstack([others, wide]), bias - mean @ scaled), *layers[1:]]


def _floats(tensor: Tensor) -> Floats:
    return np.array(tensor.detach().cpu().numpy(), order="C")


def _layer(linear: nn.Linear) -> Layer:
    return Layer(_floats(linear.weight.T), _floats(linear.bias))
