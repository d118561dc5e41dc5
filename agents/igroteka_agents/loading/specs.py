"""From a spec to a policy."""

import dataclasses
import functools
import importlib.util
import inspect
import os
import re
from pathlib import Path
from typing import Any

from igroteka.support import aids
from igroteka.support.extras import require
from igroteka.support.mistakes import BadType, BadValue, suggestion
from igroteka_agents.envs import Env, Envs, game_in, import_named, native, reflex
from igroteka_agents.policies.builtin import bot_policy, random_policy
from igroteka_agents.policies.files import POLICY_FILE, aid_of, read_policy, shipped_for
from igroteka_agents.policies.interface import Factory, NetworkPolicy, Policy, Spec, spec_name
from igroteka_agents.sb3.naming import NamedModel

_FACTORY = re.compile(r"\w+(\.\w+)*:\w+(\.\w+)*")
_SEARCH = re.compile(r"(privileged-)?search([0-9]{0,99}):(.+)")


@dataclasses.dataclass(frozen=True)
class Searching:
    """The factory that `search:POLICY` stands for."""

    policy: Spec
    simulations: int = 32
    privileged: bool = False

    @classmethod
    def named(cls, spec: Spec) -> "Searching | None":
        """A user's own module `search` keeps its factories."""
        if not (isinstance(spec, str) and (found := _SEARCH.fullmatch(spec))):
            return spec if isinstance(spec, cls) else None
        module, (privileged, count, policy) = spec.partition(":")[0], found.groups()
        has_module = os.path.exists(f"{module}.py") or importlib.util.find_spec(module)
        if has_module and is_code(f"module:{policy}") and not _is_stored(policy):
            return None
        return cls(policy, int(count or cls.simulations), bool(privileged))

    @property
    def spec_name(self) -> str:
        kind = "privileged-" if self.privileged else ""
        return f"{kind}search{self.simulations}:{spec_name(self.policy)}"

    def __call__(self, envs: Env | Envs) -> Policy:
        from igroteka_agents.planning.policy import with_search  # it loads the compiler

        plain, name = load_policy(self.policy, envs), spec_name(self.policy)
        return with_search(plain, name, envs, self.simulations, self.privileged)


def without_search(spec: Spec) -> Spec:
    return search.policy if (search := Searching.named(spec)) else spec


def load_policy(spec: Spec, envs: Env | Envs) -> Policy:
    """The function `policy(observations, masks, starts) -> actions` that plays `envs`.

    `spec` is `random`, `expert`, a bot's name, `pretrained`, `reflex`, a run folder, a policy file,
    a Stable-Baselines3 `.zip`, `module:factory`, or such a factory itself; or `search:` before one
    of those. A name wins over a file that is called the same.
    """
    spec = Searching.named(spec) or spec
    if callable(spec):
        return _from_factory(spec, spec_name(spec), envs)
    if not isinstance(spec, str | os.PathLike):
        raise BadType(f"a policy is given as a name, a path or a factory, not {spec!r}")
    named = _named_policies(envs)
    if isinstance(spec, str) and spec in named:
        return named[spec](envs)
    if path := policy_file(spec, envs):
        return _as_an_aid(path, _from_path(path, spec, envs))
    name = os.fspath(spec)
    if _FACTORY.fullmatch(name):
        return _from_factory(import_named(name, "the policy"), name, envs)
    raise BadValue(
        f"there is no policy or file {name!r}{suggestion(name, named)}; a policy is "
        f"{', '.join(named)}, a run folder, a policy file, module:factory or search:POLICY"
    )


def is_code(spec: Spec) -> bool:
    """Whether it is a user's factory, or names one."""
    if isinstance(spec := without_search(spec), str):
        return bool(_FACTORY.fullmatch(spec)) and not os.path.exists(spec)
    return callable(spec)


def code_of(spec: Spec) -> Any:
    spec = without_search(spec)
    return import_named(spec, "the policy") if isinstance(spec, str) else spec


def policy_file(spec: Spec, envs: Env | Envs) -> Path | None:
    """The file that a spec stands for, if it is a path."""
    spec = without_search(spec)
    if callable(spec) or not spec or (isinstance(spec, str) and spec in _named_policies(envs)):
        return None
    path = NamedModel.parse(spec).path
    model = path.with_name(f"{path.name}.zip") if path.name else path
    if model.is_file() and not (path.is_file() or (path / POLICY_FILE).exists()):
        raise BadValue(f"{path}: a model can run code, so name it in full: {model}")
    if path.is_dir() and not (path / POLICY_FILE).exists():
        hint = next((f"; name a model in full, as {file}" for file in path.glob("*.zip")), "")
        raise BadValue(
            f"{path}: has no {POLICY_FILE}, which a run gets at its first checkpoint{hint}"
        )
    return path / POLICY_FILE if path.is_dir() else path if path.exists() else None


def default_spec(envs: Env | Envs) -> str:
    """`pretrained` where it can play, which it cannot with another type of observation."""
    task = native(envs).task
    try:
        read_policy(shipped_for(envs))(envs)
    except BadValue:
        return "expert" if task.expert else "random"
    return "pretrained"


def _is_stored(name: str) -> bool:
    return name == "pretrained" or os.path.exists(name)


def _named_policies(envs: Env | Envs) -> dict[str, Factory]:
    game = game_in(envs)
    bots = {bot: functools.partial(bot_policy, bot=bot) for bot in (game.task.bots if game else ())}
    shipped: dict[str, Factory] = {"pretrained": _pretrained, "reflex": reflex}
    return {"random": random_policy, "expert": bot_policy, **bots, **shipped}


def _pretrained(envs: Env | Envs) -> Policy:
    path = shipped_for(envs)
    return _as_an_aid(path, read_policy(path)(envs, "pretrained"))


def _as_an_aid(path: Path, policy: Policy) -> Policy:
    aids.note(*(aid := aid_of(path)))
    return dataclasses.replace(policy, aid=aid) if isinstance(policy, NetworkPolicy) else policy


def _from_path(path: Path, spec: str | os.PathLike[str], envs: Env | Envs) -> Policy:
    if path.suffix.lower() != ".zip":
        return read_policy(path)(envs, path)
    require("sb3_contrib", "train")
    from igroteka_agents.sb3.loading import zip_policy

    return zip_policy(NamedModel.parse(spec), envs)


def _takes_envs(factory: Any) -> bool:
    """A policy that is given in its factory's place does not."""
    try:
        inspect.signature(factory).bind(None)
    except TypeError:
        return False
    except ValueError:  # a built-in function may have no signature
        pass
    return True


def _from_factory(factory: Any, name: str, envs: Env | Envs) -> Policy:
    policy: Policy | None = factory(envs) if _takes_envs(factory) else None
    if not callable(policy):
        raise BadType(
            f"{name} must be a function that takes envs and returns "
            "policy(observations, masks, starts)"
        )
    return policy
