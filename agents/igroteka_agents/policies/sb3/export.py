"""From a Stable-Baselines3 policy to a network of ours, and writing a model's `.zip`."""

from pathlib import Path
from typing import Any

import numpy as np
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.dqn.policies import DQNPolicy
from torch import nn

from igroteka_agents.policies.fit import Fit
from igroteka_agents.policies.layers import Activation, Critic, Layer
from igroteka_agents.policies.network import Header, Network
from igroteka_agents.storage.writing import atomic_write
from igroteka_agents.training.afterstate import CRITIC_INPUT_SCALE, AfterstatePolicy
from igroteka_agents.training.inputs import ChosenInputs

ACTIVATIONS: dict[Activation, type[nn.Module]] = {"tanh": nn.Tanh, "relu": nn.ReLU}
LABEL = "igroteka_label"  # a model's attributes are saved in its `.zip`
LAST_OBSERVATIONS = ("_last_obs", "_last_original_obs")

_REBUILT_ON_LOADING = (
    *LAST_OBSERVATIONS,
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
        return _linears(*policy.q_net.q_net)
    return _linears(*policy.mlp_extractor.policy_net, policy.action_net)


def critic_of(policy: Any) -> list[nn.Linear]:
    if isinstance(policy, DQNPolicy):
        return []
    return _linears(*policy.mlp_extractor.value_net, policy.value_net)


def _linears(*modules: nn.Module) -> list[nn.Linear]:
    return [each for each in modules if isinstance(each, nn.Linear)]


def export_network(policy: Any, label: dict[str, Any]) -> Network:
    """A copy of the actor, and of the critic."""
    afterstate = isinstance(policy, AfterstatePolicy)
    valuing = _on_raw_inputs(policy, critic_of(policy), CRITIC_INPUT_SCALE if afterstate else 1)
    header = Header(
        architecture="afterstate" if afterstate else "mlp",
        activation=next(name for name, kind in ACTIVATIONS.items() if kind is policy.activation_fn),
        masks=isinstance(policy, MaskableActorCriticPolicy),
        critic_reads="mean" if afterstate else "inputs" if valuing else None,
        **label,
    )
    critic = Critic(valuing) if valuing else None
    return Network(header, _on_raw_inputs(policy, actor_of(policy)), critic=critic)


def _on_raw_inputs(policy: Any, linears: list[nn.Linear], scale: float = 1) -> tuple[Layer, ...]:
    if not linears:
        return ()
    first, *rest = map(Layer.of, linears)
    weight = first.weight * np.float32(scale)
    if policy.features_extractor_class is ChosenInputs:  # the other inputs get weights of zero
        weight = np.zeros((*policy.observation_space.shape, len(first.bias)), np.float32)
        weight[policy.features_extractor_kwargs["places"]] = first.weight * scale
    return Layer(weight, first.bias), *rest
