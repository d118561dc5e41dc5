"""Playing a Stable-Baselines3 `.zip`."""

import copy
import importlib
import sys
import textwrap
import warnings
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Box
from numpy.typing import NDArray
from sb3_contrib.ars.policies import ARSPolicy
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.preprocessing import is_image_space
from stable_baselines3.common.save_util import load_from_zip_file
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.dqn.policies import DQNPolicy

from igroteka_agents.envs import BadValue, Env, Envs, action_sizes, spaces_of
from igroteka_agents.limits import MOST_CHECKPOINT_BYTES
from igroteka_agents.policies.fit import Fit
from igroteka_agents.policies.interface import Policy, Thinker, Thoughts
from igroteka_agents.policies.sb3.export import ACTIVATIONS, LABEL, export_network
from igroteka_agents.policies.sb3.habits import Habits, habits_of
from igroteka_agents.storage.archives import check_unpacked
from igroteka_agents.training.afterstate import AfterstatePolicy
from igroteka_agents.training.inputs import ChosenInputs

_PLAIN_POLICIES = (ActorCriticPolicy, MaskableActorCriticPolicy, AfterstatePolicy, DQNPolicy)
_NEEDED = ("policy_class", "policy_kwargs", "observation_space", "action_space")
# Playing needs no schedule, and a pickled function seldom loads under another Python.
_UNUSED = dict.fromkeys(
    ("learning_rate", "lr_schedule", "clip_range", "clip_range_vf", "exploration_schedule")
)


def zip_policy(path: Path, envs: Env | Envs) -> Policy:
    """The policy in a `.zip`, which is unpickled. One that we did not train plays greedily."""
    saved, policy = _load(path)
    if not all(weights.isfinite().all() for weights in policy.parameters()):
        raise BadValue(f"{path}: has weights that are not finite")
    trained, label = saved["observation_space"], saved.get(LABEL)
    if label and saved.get("_last_obs") is None:  # ours, and not trained further by someone else
        return _play(policy, label, envs, path)
    given = spaces_of(envs)[0]
    if not (isinstance(trained, Box) and isinstance(given, Box)):
        raise BadValue(f"{path}: is for observations of {trained}, but this task has {given}")
    apparent = Fit.of(envs).model_copy(update={"action_sizes": action_sizes(policy.action_space)})
    label = label or {"fit": apparent.model_dump(), "samples": False}
    Fit.model_validate(label["fit"]).check(envs, path)
    habits = habits_of(path, saved, given)
    return _around(
        habits, _torch_policy(policy) if habits.stack else _play(policy, label, envs, path)
    )


def frozen_policy(model: Any, envs: Env | Envs) -> Policy:
    """A copy of a model that is still learning. A plain network draws its actions, as it does."""
    live, given = model.policy, spaces_of(envs)[0]
    shape, seen = given.shape or (), live.observation_space.shape or ()
    if shape not in (seen, (*seen[1:], *seen[:1])):  # an image's channels are put first
        raise BadValue(
            f"the model is for observations of shape {seen}, and this task has {shape}: "
            "give a factory that does what its wrappers do"
        )
    with torch.random.fork_rng([]):  # its first weights must not use up the learner's chance
        policy = type(live)(
            live.observation_space, live.action_space, _no_rate, **model.policy_kwargs
        )
    policy.load_state_dict(live.state_dict())
    fit = Fit.of(envs).model_copy(update={"action_sizes": action_sizes(policy.action_space)})
    label = {"fit": fit.model_dump(), "samples": not isinstance(policy, DQNPolicy)}
    wrapper = model.get_vec_normalize_env()
    statistics = copy.deepcopy(wrapper) if wrapper is not None and wrapper.norm_obs else None
    return _around(Habits(shape, None, statistics), _play(policy, label, envs, "the model"))


def _around(habits: Habits, inner: Policy) -> Policy:
    outer = habits.around(inner)
    return (
        Thinker(outer, inner.thoughts)
        if isinstance(inner, Thinker) and outer is not inner
        else outer
    )


def _load(path: Path) -> tuple[dict[str, Any], Any]:
    """What was saved, and its policy."""
    saved, parameters = _unpickle(path)
    try:
        kind, settings = saved["policy_class"], dict(saved["policy_kwargs"])
        settings.pop("device", None)
        if issubclass(kind, ARSPolicy):  # it alone takes no learning rate
            policy = kind(saved["observation_space"], saved["action_space"], **settings)
        else:
            policy = kind(saved["observation_space"], saved["action_space"], _no_rate, **settings)
        policy.load_state_dict(parameters["policy"])
    except Exception as error:  # this runs the model's own code
        raise BadValue(f"{path}: its policy cannot be rebuilt: {_cause(error)}") from error
    return saved, policy


def _unpickle(path: Path) -> tuple[dict[str, Any], Any]:
    """A model's own classes may lie in the current folder, or beside it."""
    foreign = f"{path}: is not a Stable-Baselines3 model, or is damaged or cut off"
    folders = (str(folder.absolute()) for folder in (Path(), path.parent))
    sys.path += [folder for folder in dict.fromkeys(folders) if folder not in sys.path]
    importlib.invalidate_caches()
    try:
        with path.open("rb") as file, warnings.catch_warnings(record=True) as skipped:
            warnings.simplefilter("always")
            check_unpacked(file, MOST_CHECKPOINT_BYTES, path)
            loaded: Any = load_from_zip_file(file, custom_objects=_UNUSED, device="cpu")
    except BadValue:
        raise
    except (zipfile.BadZipFile, zlib.error) as error:
        raise BadValue(foreign) from error
    except Exception as error:  # unpickling can raise anything
        if isinstance(error.__cause__, zipfile.BadZipFile):
            raise BadValue(foreign) from error
        hint = "; run this where that module can be imported" * isinstance(error, ImportError)
        raise BadValue(f"{path}: cannot be loaded: {_cause(error)}{hint}") from error
    saved, parameters, _ = loaded
    for name in _NEEDED:
        if name not in (saved or {}):
            said = next((str(x.message) for x in skipped if f" {name}." in str(x.message)), "")
            cause = said.rpartition("Exception: ")[2]
            raise BadValue(f"{path}: its {name} cannot be loaded: {cause}" if said else foreign)
    return saved, parameters


def _no_rate(_: float) -> float:
    return 0.0


def _cause(error: Exception) -> str:
    return f"{type(error).__name__}: {textwrap.shorten(str(error), 400)}"


def _play(policy: Any, label: dict[str, Any], envs: Env | Envs, path: object) -> Policy:
    if _is_plain(policy):
        return export_network(policy, label)(envs, path)
    Fit.model_validate(label["fit"]).check(envs, path)
    return _torch_policy(policy)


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
    masking, last = isinstance(policy, MaskableActorCriticPolicy), list[Any]()

    def act(observations: NDArray[Any], masks: NDArray[Any], starts: NDArray[Any]) -> NDArray[Any]:
        actions, last[:] = [], (observations, masks)
        for lane, observation in enumerate(observations):
            memory = None if starts[lane] else memories.get(lane)
            mask = {"action_masks": masks[lane]} if masking else {}
            action, memories[lane] = policy.predict(observation, memory, deterministic=True, **mask)
            actions.append(action)
        return np.array(actions)

    @torch.no_grad()
    def thoughts() -> Thoughts:
        seen = policy.obs_to_tensor(last[0])[0]
        parts = policy.get_distribution(seen, *last[1 : 1 + masking])
        parts = getattr(parts, "distributions", None) or parts.distribution
        chances = [part.probs for part in (parts if isinstance(parts, list) else [parts])]
        return Thoughts(torch.hstack(chances).numpy(), policy.predict_values(seen).numpy()[:, 0])

    thinks = isinstance(policy, ActorCriticPolicy | MaskableActorCriticPolicy)
    return Thinker(act, thoughts) if thinks and not hasattr(policy, "lstm_actor") else act
