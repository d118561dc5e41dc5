"""Playing a Stable-Baselines3 `.zip`."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.preprocessing import is_image_space
from stable_baselines3.common.save_util import load_from_zip_file
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.dqn.policies import DQNPolicy

from igroteka_agents.envs import BadValue, Env, Envs, action_sizes, spaces_of
from igroteka_agents.policies.fit import Fit
from igroteka_agents.policies.interface import Policy
from igroteka_agents.policies.sb3.export import ACTIVATIONS, LABEL, export_network
from igroteka_agents.training.afterstate import AfterstatePolicy
from igroteka_agents.training.inputs import ChosenInputs

_PLAIN_POLICIES = (ActorCriticPolicy, MaskableActorCriticPolicy, AfterstatePolicy, DQNPolicy)


def zip_policy(path: Path, envs: Env | Envs) -> Policy:
    """The policy in a `.zip`, which is unpickled. One that we did not train plays greedily."""
    try:
        with path.open("rb") as file:
            saved: Any = load_from_zip_file(file, device="cpu")
        data, parameters, _ = saved
        spaces = data["observation_space"], data["action_space"]
        policy = data["policy_class"](*spaces, lambda _: 0.0, **data["policy_kwargs"])
        policy.load_state_dict(parameters["policy"])
    except Exception as error:  # unpickling a damaged file can raise anything
        raise BadValue(
            f"{path}: is not a Stable-Baselines3 model, or is damaged or cut off"
        ) from error
    if not all(weights.isfinite().all() for weights in policy.parameters()):
        raise BadValue(f"{path}: has weights that are not finite")
    label = data.get(LABEL) or {"fit": _apparent_fit(policy, envs), "samples": False}
    if _is_plain(policy):
        return export_network(policy, label)(envs, path)
    Fit.model_validate(label["fit"]).check(envs, path)
    return _torch_policy(policy)


def _apparent_fit(policy: Any, envs: Env | Envs) -> Fit:
    """An unlabelled model tells only its shapes."""
    shape = list(policy.observation_space.shape or ())
    if is_image_space(spaces_of(envs)[0]):  # Stable-Baselines3 has put the channels first
        shape = shape[1:] + shape[:1]
    shapes = {"observation_shape": shape, "action_sizes": action_sizes(policy.action_space)}
    return Fit.of(envs).model_copy(update=shapes)


def _is_plain(policy: Any) -> bool:
    """Whether a policy file can hold it."""
    return (
        type(policy) in _PLAIN_POLICIES
        and policy.features_extractor_class in (FlattenExtractor, ChosenInputs)
        and policy.activation_fn in ACTIVATIONS.values()
        and not is_image_space(policy.observation_space)
    )


def _torch_policy(policy: Any) -> Policy:
    """Lane by lane, as torch's rounding depends on the batch. A recurrent one keeps its state."""
    memories: dict[int, Any] = {}

    def act(observations: NDArray[Any], masks: NDArray[Any], starts: NDArray[Any]) -> NDArray[Any]:
        actions = []
        for lane, observation in enumerate(observations):
            memory = None if starts[lane] else memories.get(lane)
            masking = isinstance(policy, MaskableActorCriticPolicy)
            mask = {"action_masks": masks[lane]} if masking else {}
            action, memories[lane] = policy.predict(observation, memory, deterministic=True, **mask)
            actions.append(action)
        return np.array(actions)

    return act
