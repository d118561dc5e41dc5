"""The TOML files that ship in `configs/`."""

from importlib import resources
from pathlib import Path

from igroteka.support.mistakes import BadValue, suggestion

LEAGUES = "selfplay"  # the folder of their configs
_VARIANTS = ".", "sb3", "pqn", "search", "pretrained"  # the folders of configs for the same tasks


def shipped_file(name: str, folder: str = "") -> Path:
    """Such as `sb3/tetris`, or `siege` in `battles`. It may not exist."""
    return _root() / folder / f"{name}.toml"


def file_or_shipped(path: Path, folder: str = "") -> Path:
    """`path`, unless it is no file but the name of one that ships in this folder of `configs/`."""
    base, name = _root() / folder, path.as_posix()
    files = (file for each in _VARIANTS for file in (base / each).glob("[!.]*.toml"))
    shipped = {file.relative_to(base).with_suffix("").as_posix(): file for file in files}
    if path.is_file() or (path.exists() and name not in shipped):
        return path
    if name not in shipped and (base / LEAGUES / f"{name}.toml").is_file():
        raise BadValue(f"{path} is the config of a league: use `igroteka selfplay`")
    if name not in shipped and (hint := suggestion(name, shipped)):
        raise BadValue(f"{path}: there is no such file or example{hint}")
    return shipped.get(name, path)


def _root() -> Path:
    return Path(str(resources.files("igroteka_configs")))
