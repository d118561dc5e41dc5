"""Finding and reading policy files."""

import filecmp
import math
import os
from pathlib import Path

import numpy as np

from igroteka.support import aids
from igroteka.support.mistakes import BadType, BadValue
from igroteka_agents import names
from igroteka_agents.envs import Env, Envs, address, native
from igroteka_agents.policies.graph import Graph
from igroteka_agents.policies.layered import Layered
from igroteka_agents.policies.mixture import MIXTURE_FORMAT, Mixture
from igroteka_agents.policies.network import POLICY_FORMAT, STORED, Header, Network
from igroteka_agents.storage.archives import Arrays, has_format, read_archive

PRETRAINED = Path(__file__).parent.parent / "pretrained"
POLICY_FILE = "policy.npz"  # in a run folder


def read_policy(path: Path) -> Network | Mixture:
    if has_format(path, MIXTURE_FORMAT):
        return Mixture.load(path, network_of)
    return network_of(*read_archive(path, POLICY_FORMAT, Header), path)


def read_network(place: object, envs: Env | Envs) -> Network:
    """That of a policy file, a run or `pretrained`. Of a mixture, its likeliest member."""
    if not isinstance(place, str | os.PathLike):
        raise BadType(f"a start is a policy file, a run or 'pretrained', not {place!r}")
    path = shipped_for(envs) if place == "pretrained" else Path(place).expanduser()
    if not (path := path / POLICY_FILE if path.is_dir() else path).exists():
        raise BadValue(f"a start is a policy file, a run or 'pretrained', but there is no {path}")
    aids.note(*aid_of(path))
    found = read_policy(path)
    return found.members[int(np.argmax(found.chances))] if isinstance(found, Mixture) else found


def network_of(header: Header, arrays: Arrays, source: object) -> Network:
    try:
        if header.layers is None and header.graph is not None:
            return Graph(header, arrays)
        own = names.PLAYERS.get(str((header.layers or {}).get("architecture")))
        network: Network = (names.load(own) if own else Layered)(header, arrays)
    except BadValue as error:
        raise BadValue(f"{source}: {error}") from None
    return network


def pretrained_file(name: str, obs_type: str | None = None) -> Path:
    """That of the task with this short name: for its default observation, or for another."""
    return PRETRAINED / (f"{name}.{obs_type}.npz" if obs_type else f"{name}.npz")


def shipped_for(envs: Env | Envs) -> Path:
    task = (game := native(envs)).task
    for path in pretrained_file(task.name, game.options["obs_type"]), pretrained_file(task.name):
        if path.exists():
            return path
    raise BadValue(
        f"no pretrained policy ships for {task.name}: "
        f"train one with: igroteka train {address(task.id)}"
    )


def aid_of(path: Path) -> tuple[str, float]:
    """Whoever plays a file that was there before them has not learned it themselves."""
    shipped = any(filecmp.cmp(path, file, shallow=False) for file in PRETRAINED.glob("*.npz"))
    return ("a pretrained player", -math.inf) if shipped else (STORED, path.stat().st_mtime)
