"""Playing a Stable-Baselines3 `.zip`."""

import contextlib
import copy
import functools
import importlib
import sys
import textwrap
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, cast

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

from igroteka.support.mistakes import BadValue
from igroteka_agents.envs import Env, Envs, action_sizes, spaces_of
from igroteka_agents.learning.export import Exporter, Sample
from igroteka_agents.learning.generators import Generators
from igroteka_agents.limits import MOST_CHECKPOINT_BYTES
from igroteka_agents.policies.fit import Fit
from igroteka_agents.policies.interface import Estimates, NetworkPolicy, Policy
from igroteka_agents.sb3.afterstate import AfterstatePolicy
from igroteka_agents.sb3.export import (
    ACTIVATIONS,
    LABEL,
    LAST_OBSERVATIONS,
    copy_weights,
    model_like,
)
from igroteka_agents.sb3.foreign import wrappers_of
from igroteka_agents.sb3.inputs import ChosenInputs
from igroteka_agents.sb3.naming import NamedModel
from igroteka_agents.sb3.wrappers import Wrappers, same_bounds, shapes_of
from igroteka_agents.storage.archives import check_unpacked

_PLAIN_POLICIES = (ActorCriticPolicy, MaskableActorCriticPolicy, AfterstatePolicy, DQNPolicy)
_NEEDED = ("policy_class", "policy_kwargs", "observation_space", "action_space")
# Playing needs no schedule, and a pickled function seldom loads under another Python.
_UNUSED = dict.fromkeys(
    ("learning_rate", "lr_schedule", "clip_range", "clip_range_vf", "exploration_schedule")
)


def zip_policy(model: NamedModel, envs: Env | Envs) -> Policy:
    """The policy in a `.zip`, which is unpickled. One that we did not train plays greedily."""
    saved, policy = _load(model.path, model.path.parent)
    label = _label(saved, policy, envs, model.path)
    return _wrapped(policy, label, _wrappers(model, saved, envs), envs, model.path)


def loader_of_copies(model: NamedModel, envs: Env | Envs) -> Callable[[Path, Envs], Policy]:
    """It plays a copy of the `.zip` in any process, without the files that lie beside the model."""
    home = model.path.parent.absolute()
    return functools.partial(_copy, _wrappers(model, _load(model.path, home)[0], envs), home)


def _copy(wrappers: Wrappers, home: Path, path: Path, envs: Envs) -> Policy:
    saved, policy = _load(path, home)
    return _wrapped(policy, _label(saved, policy, envs, path), wrappers, envs, path)


def frozen_policy(model: Any, envs: Env | Envs) -> Policy:
    """A copy of a model that is still learning. A plain network draws its actions, as it does."""
    live, given = model.policy, spaces_of(envs)[0]
    wrapper = model.get_vec_normalize_env()
    normalizes = wrapper is not None and wrapper.norm_obs
    trained = live.observation_space
    raw = wrapper.venv.observation_space if normalizes else trained
    if not (
        isinstance(given, Box) and given.shape in shapes_of(trained) and same_bounds(raw, given)
    ):
        raise BadValue(
            f"the model is for observations of shape {trained.shape}, and this task has "
            f"{given.shape} or other bounds: give a factory that does what its wrappers do"
        )
    with Generators().swapped_in():
        policy = type(live)(trained, live.action_space, _no_rate, **model.policy_kwargs)
    policy.load_state_dict(live.state_dict())
    label = {"fit": _apparent_fit(policy, envs), "samples": not isinstance(policy, DQNPolicy)}
    normalizer = copy.deepcopy(wrapper).normalize_obs if normalizes else None
    return _wrapped(policy, label, Wrappers(None, normalizer), envs, "the model")


def _label(saved: dict[str, Any], policy: Any, envs: Env | Envs, path: Path) -> dict[str, Any]:
    trained, given = saved["observation_space"], spaces_of(envs)[0]
    if not (isinstance(trained, Box) and isinstance(given, Box)):
        raise BadValue(f"{path}: is for observations of {trained}, but this task has {given}")
    label = saved.get(LABEL) or {"fit": _apparent_fit(policy, envs), "samples": False}
    Fit.model_validate(label["fit"]).check(envs, path)
    return label


def _apparent_fit(policy: Any, envs: Env | Envs) -> dict[str, Any]:
    return Fit.of(envs).model_dump() | {"action_sizes": action_sizes(policy.action_space)}


def _wrappers(model: NamedModel, saved: dict[str, Any], envs: Env | Envs) -> Wrappers:
    trained_further = any(saved.get(key) is not None for key in LAST_OBSERVATIONS)
    if LABEL in saved and not trained_further and not model.normalize:
        return Wrappers()
    return wrappers_of(model, saved, cast(Box, spaces_of(envs)[0]))


def _wrapped(
    policy: Any, label: dict[str, Any], wrappers: Wrappers, envs: Env | Envs, path: object
) -> Policy:
    if wrappers.stack or not _is_plain(policy):
        return wrappers.around(_torch_policy(policy))
    with Generators().swapped_in():
        model = model_like(policy, envs)
    copy_weights(policy, model)
    masks = isinstance(policy, MaskableActorCriticPolicy)
    facts = Fit.model_validate(label["fit"]), masks, label["samples"]
    return wrappers.around(Exporter(model)(Sample.of_games(envs), *facts)(envs, path))


def _load(path: Path, home: Path) -> tuple[dict[str, Any], Any]:
    """What was saved, and its policy."""
    with _importing_from(Path(), home), Generators().swapped_in():
        saved, parameters = _unpickle(path)
        policy = _rebuild(path, saved, parameters)
    if not all(weights.isfinite().all() for weights in policy.parameters()):
        raise BadValue(f"{path}: has weights that are not finite")
    return saved, policy


@contextlib.contextmanager
def _importing_from(*folders: Path) -> Iterator[None]:
    """For a model's own classes. The folders go last, so that they hide no library."""
    before = list(sys.path)
    sys.path += [str(folder.absolute()) for folder in folders]
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.path[:] = before


def _rebuild(path: Path, saved: dict[str, Any], parameters: Any) -> Any:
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
    return policy


def _unpickle(path: Path) -> tuple[dict[str, Any], Any]:
    foreign = f"{path}: is not a Stable-Baselines3 model, or is damaged or cut off"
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
    def estimates() -> Estimates:
        seen = policy.obs_to_tensor(last[0])[0]
        parts = policy.get_distribution(seen, *last[1 : 1 + masking])
        parts = getattr(parts, "distributions", None) or parts.distribution
        probabilities = [part.probs for part in (parts if isinstance(parts, list) else [parts])]
        return Estimates(
            torch.hstack(probabilities).numpy(), policy.predict_values(seen).numpy()[:, 0]
        )

    thinks = isinstance(policy, ActorCriticPolicy | MaskableActorCriticPolicy)
    return NetworkPolicy(act, estimates) if thinks and not hasattr(policy, "lstm_actor") else act
