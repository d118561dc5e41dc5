"""A policy that scores every action's afterstate with the same small network."""

from typing import Any

import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.torch_layers import create_mlp
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from igroteka.support.mistakes import BadValue
from igroteka_agents.envs import action_sizes

CRITIC_INPUT_SCALE = 0.05  # features count cells by the dozen, which would saturate a tanh


class AfterstateNetworks(nn.Module):
    """Stands in for Stable-Baselines3's `MlpExtractor`. The actor's output is the logits."""

    exact_ties = False

    def __init__(
        self, actions: int, features: int, widths: dict[str, list[int]], activation: type[nn.Module]
    ) -> None:
        super().__init__()
        self.shape = (-1, actions, features)
        self.latent_dim_vf = [features, *widths["vf"]][-1]
        # A bias would be the same for all actions. Zero weights make the first policy uniform.
        score = nn.Linear([features, *widths["pi"]][-1], 1, bias=False)
        nn.init.zeros_(score.weight)
        self.policy_net = nn.Sequential(*create_mlp(features, 0, widths["pi"], activation), score)
        self.value_net = nn.Sequential(*create_mlp(features, 0, widths["vf"], activation))

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        return self.forward_actor(observations), self.forward_critic(observations)

    def forward_actor(self, observations: Tensor) -> Tensor:
        rows = observations.view(self.shape)
        scores = torch.squeeze(self.policy_net(rows), -1)
        if self.exact_ties and not self.training:  # a product rounds a row by its position
            first_alike = (rows[:, :, None] == rows[:, None]).all(dim=-1).int().argmax(dim=-1)
            return scores.gather(1, first_alike)
        return scores

    def forward_critic(self, observations: Tensor) -> Tensor:
        mean = observations.view(self.shape).mean(dim=1)
        latent: Tensor = self.value_net(mean * CRITIC_INPUT_SCALE)
        return latent


class AfterstatePolicy(MaskableActorCriticPolicy):
    """For observations that are a row of features for each action, one after another."""

    def __init__(self, *args: Any, exact_ties: bool = False, **kwargs: Any) -> None:
        """Stored models may have `exact_ties`, by which the first of equal rows wins."""
        super().__init__(*args, **kwargs)
        networks: Any = self.mlp_extractor
        networks.exact_ties = exact_ties

    def _build(self, lr_schedule: Schedule) -> None:
        actions, *more_parts = action_sizes(self.action_space)
        features, left_over = divmod(self.features_dim, actions)
        if more_parts or left_over:
            raise BadValue(
                "the afterstate network needs a row of features for each action, but there are "
                f"{self.features_dim} numbers for {self.action_space}"
            )
        widths: Any = self.net_arch
        networks: Any = AfterstateNetworks(actions, features, widths, self.activation_fn)
        self.mlp_extractor = networks
        self.action_net = nn.Identity()
        self.value_net = nn.Linear(networks.latent_dim_vf, 1)
        settings = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **settings)
