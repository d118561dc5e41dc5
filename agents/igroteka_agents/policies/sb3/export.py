"""From a Stable-Baselines3 policy to a network of ours, and writing a model's `.zip`."""

from pathlib import Path
from typing import Any

import numpy as np
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.dqn.policies import DQNPolicy
from torch import nn

from igroteka_agents.policies.fit import Fit
from igroteka_agents.policies.layers import Activation, Layer
from igroteka_agents.policies.network import Header, Network
from igroteka_agents.storage.writing import atomic_write
from igroteka_agents.training.afterstate import AfterstatePolicy
from igroteka_agents.training.inputs import ChosenInputs

ACTIVATIONS: dict[Activation, type[nn.Module]] = {"tanh": nn.Tanh, "relu": nn.ReLU}
LABEL = "igroteka_label"  # a model's attributes are saved in its `.zip`

_REBUILT_ON_LOADING = (
    "_last_obs",
    "_last_original_obs",
    "replay_buffer_class",
    "_update_current_progress_remaining",
)


def label_model(model: BaseAlgorithm, fit: Fit, samples: bool) -> None:
    """Say what the model plays and how, for its policy file and its `.zip` alike."""
    setattr(model, LABEL, {"fit": fit.model_dump(), "samples": samples})


def save_model(model: BaseAlgorithm, path: Path) -> None:
    with atomic_write(path) as file:
        stream: Any = file
        model.save(stream, exclude=_REBUILT_ON_LOADING)


def actor_of(policy: Any) -> list[nn.Linear]:
    if isinstance(policy, DQNPolicy):
        return linears(*policy.q_net.q_net)
    return linears(*policy.mlp_extractor.policy_net, policy.action_net)


def linears(*modules: nn.Module) -> list[nn.Linear]:
    return [each for each in modules if isinstance(each, nn.Linear)]


def export_network(policy: Any, label: dict[str, Any]) -> Network:
    """A copy of the actor."""
    header = Header(
        architecture="afterstate" if isinstance(policy, AfterstatePolicy) else "mlp",
        activation=next(name for name, kind in ACTIVATIONS.items() if kind is policy.activation_fn),
        masks=isinstance(policy, MaskableActorCriticPolicy),
        **label,
    )
    first, *rest = map(Layer.of, actor_of(policy))
    if policy.features_extractor_class is ChosenInputs:  # the other inputs get weights of zero
        weight = np.zeros((*policy.observation_space.shape, len(first.bias)), np.float32)
        weight[policy.features_extractor_kwargs["places"]] = first.weight
        first = Layer(weight, first.bias)
    return Network(header, (first, *rest))
