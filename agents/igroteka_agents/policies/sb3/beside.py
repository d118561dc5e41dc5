"""Finding the `VecNormalize` statistics of a model. Nothing is opened, and torch is not needed."""

import re
from pathlib import Path

from igroteka_agents.envs import BadValue

_WORD = re.compile(r"[_.-]?vec[_-]?norm(ali[sz]e|ali[sz]ation)?([_-]?stats)?[_-]?", re.IGNORECASE)
_ZOO_MODEL = re.compile(r"best_model|rl_model_\d+_steps")  # its last one is named as the folder is


def statistics_beside(model: Path) -> Path | None:
    """The model's own, as from `CheckpointCallback`; else its folder's; else RL Zoo's, below."""
    here, below = (_named_so(model.parent, pattern) for pattern in ("*.pkl", "*/*.pkl"))
    own = [file for file in here if _rest(file) == _letters(model.stem)]
    own += [file for file in below if file.parent.name == model.stem and not _rest(file)]
    common = [file for file in here if not _rest(file)]
    zoo = [file for file in below if _is_zoos(model, file.parent) and not _rest(file)]
    files = own or common or zoo
    if len(files) > 1:
        raise BadValue(
            f"{model}: its statistics could be {' or '.join(map(str, files))}: "
            f"keep only the right one, or name it {model.stem}_vecnormalize.pkl"
        )
    if not files and model.is_symlink():
        return statistics_beside(model.resolve())
    return files[0] if files else None


def _is_zoos(model: Path, folder: Path) -> bool:
    return bool(_ZOO_MODEL.fullmatch(model.stem)) or folder.name.startswith("igroteka-")


def _named_so(folder: Path, pattern: str) -> list[Path]:
    return sorted(file for file in folder.glob(pattern) if _WORD.search(file.stem))


def _rest(file: Path) -> str:
    return _letters(_WORD.sub("", file.stem))


def _letters(name: str) -> str:
    return re.sub(r"[_.-]", "", name)
