"""The policies that need no training."""

import numpy as np

from igroteka_agents.envs import Env, Envs, action_sizes, native, spaces_of
from igroteka_agents.policies.choosing import masked, sample
from igroteka_agents.policies.interface import Policy


def random_policy(envs: Env | Envs) -> Policy:
    """Uniform over the unmasked actions."""
    sizes = action_sizes(spaces_of(envs)[1])
    noise = native(envs).policy_noise
    return lambda _, masks, __: sample(masked(np.float32(0), masks), sizes, noise(len(sizes)))


def bot_policy(envs: Env | Envs, bot: str | None = None) -> Policy:
    """A named bot, or the expert. It reads the game itself rather than the observations."""
    if bot is None:
        native(envs).task.require_expert()
    shape = spaces_of(envs)[1].shape or ()
    ask = native(envs).expert_action
    return lambda *_: np.reshape(ask(bot), (-1, *shape))
