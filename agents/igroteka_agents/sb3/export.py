"""From a Stable-Baselines3 policy to a model of ours, and writing its own `.zip`."""

from pathlib import Path
from typing import Any

import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.dqn.policies import DQNPolicy
from torch import nn

from igroteka_agents.envs import Env, Envs
from igroteka_agents.learning.model import Model
from igroteka_agents.networks.architecture import Architecture
from igroteka_agents.sb3.afterstate import CRITIC_INPUT_SCALE, AfterstatePolicy
from igroteka_agents.sb3.inputs import ChosenInputs
from igroteka_agents.storage.writing import atomic_write
from igroteka_agents.values import Activation

ACTIVATIONS: dict[Activation, type[nn.Module]] = {"tanh": nn.Tanh, "relu": nn.ReLU}
LABEL = "igroteka_label"  # says what a model plays and how; its attributes are saved in its `.zip`

LAST_OBSERVATIONS = ("_last_obs", "_last_original_obs")
_REBUILT_ON_LOADING = (
    *LAST_OBSERVATIONS,
    "replay_buffer_class",
    "_update_current_progress_remaining",
)


def save_model(model: BaseAlgorithm, path: Path) -> None:
    with atomic_write(path) as file:
        stream: Any = file
        model.save(stream, exclude=_REBUILT_ON_LOADING)


def model_like(policy: Any, envs: Env | Envs) -> Model:
    """One of ours with the layers of a plain policy, but not yet its weights."""
    actor, critic = ([x.out_features for x in layers[:-1]] for layers in _linears(policy))
    afterstate = isinstance(policy, AfterstatePolicy)
    architecture = Architecture(
        network="afterstate" if afterstate else "mlp",
        network_settings={"gain": 1.0, "critic_reads_mean": True} if afterstate else {},
        hidden=actor,
        critic=critic,
        activation=next(name for name, kind in ACTIVATIONS.items() if kind is policy.activation_fn),
    )
    model = Model(envs, architecture, "q" if isinstance(policy, DQNPolicy) else "critic")
    model.normalizer.set(mean=0, spread=1)
    return model


@torch.no_grad()
def copy_weights(policy: Any, model: Model) -> None:
    chosen = policy.features_extractor_class is ChosenInputs  # the others get weights of zero
    places = policy.features_extractor_kwargs["places"] if chosen else slice(None)
    for theirs, stack in zip(
        _linears(policy), (model.network.actor, model.network.critic), strict=True
    ):
        for index, (source, layer) in enumerate(
            zip(theirs, stack.linears if stack else (), strict=True)
        ):
            layer.weight.zero_()[:, slice(None) if index else places] = source.weight.cpu()
            layer.bias[:] = 0 if source.bias is None else source.bias.cpu()
    if isinstance(policy, AfterstatePolicy):
        model.network.critic.linears[0].weight *= CRITIC_INPUT_SCALE


def _linears(policy: Any) -> list[list[nn.Linear]]:
    """Those of the actor, and those of the critic."""
    if isinstance(policy, DQNPolicy):
        stacks: Any = [*policy.q_net.q_net], []
    else:
        inner = policy.mlp_extractor
        stacks = [*inner.policy_net, policy.action_net], [*inner.value_net, policy.value_net]
    return [[each for each in stack if isinstance(each, nn.Linear)] for stack in stacks]
