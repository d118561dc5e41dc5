"""A plain network of ours as a model that `PPO.load` or `MaskablePPO.load` opens."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO

from igroteka_agents.envs import Envs, game_in, spaces_of
from igroteka_agents.policies.layers import Layer
from igroteka_agents.policies.network import Network
from igroteka_agents.policies.sb3 import export
from igroteka_agents.policies.sb3.generators import Generators
from igroteka_agents.training.afterstate import CRITIC_INPUT_SCALE, AfterstatePolicy


def save_twin(
    path: Path,
    envs: Envs,
    actor: Network,
    critic: Sequence[Layer],
    settings: dict[str, Any],
    steps: int,
) -> None:
    """`critic` reads a raw observation, or one row of an afterstate one; there, the mean row."""
    header, game = actor.header, game_in(envs)
    afterstate = header.architecture == "afterstate"
    widths = {"pi": _hidden(actor.layers), "vf": _hidden(critic)}
    shape = {"net_arch": widths, "activation_fn": export.ACTIVATIONS[header.activation]}
    kind: Any = MaskablePPO if afterstate or (game and game.task.has_masks) else PPO
    model = kind(
        AfterstatePolicy if afterstate else "MlpPolicy",
        env=None,
        **settings,
        policy_kwargs=shape | ({"exact_ties": True} if afterstate else {}),
        device="cpu",
        _init_setup_model=False,
    )
    model.observation_space, model.action_space = spaces_of(envs)
    model.n_envs, model.num_timesteps = 1, steps
    with Generators().swapped_in():
        model._setup_model()
    if afterstate:
        critic = [Layer(critic[0].weight / CRITIC_INPUT_SCALE, critic[0].bias), *critic[1:]]
    linears = *export.actor_of(model.policy), *export.critic_of(model.policy)
    for linear, layer in zip(linears, (*actor.layers, *critic), strict=True):
        linear.weight.data.copy_(torch.from_numpy(layer.weight.T))
        if linear.bias is not None:
            linear.bias.data.copy_(torch.from_numpy(layer.bias))
    export.label_model(model, header.fit, header.samples)
    export.save_model(model, path)


def _hidden(layers: Sequence[Layer]) -> list[int]:
    return [len(layer.bias) for layer in layers[:-1]]
