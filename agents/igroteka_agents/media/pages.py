"""A page that is one file: it needs no network and no server."""

from collections.abc import Sequence
from html import escape
from pathlib import Path
from string import Template

from igroteka.support.mistakes import BadValue
from igroteka_agents.media.tables import as_html
from igroteka_agents.storage.writing import check_picture, picture_write, sealed

SUFFIXES = (".html", ".htm")

_FILES = Path(__file__).parent / "data"


def shipped(name: str) -> str:
    return (_FILES / name).read_text("utf-8")


def page(title: str, body: str, style: str, scripts: Sequence[str] = ()) -> str:
    """`style` and `scripts` name files that ship."""
    return Template(shipped("page.html")).substitute(
        title=as_html(title),
        body=body,
        style=shipped("page.css") + shipped(style),
        script="\n".join(map(shipped, ("page.js", *scripts))),
    )


def framed(whole_page: str) -> str:
    """For a notebook, whose styles and keys must not meet the page's."""
    return (
        f'<iframe srcdoc="{escape(whole_page)}" style="width:100%;height:760px;border:0"></iframe>'
    )


def is_page(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def check_page(path: Path) -> None:
    """Fail at once if `write_page` would."""
    if not is_page(path):
        raise BadValue(f"{path}: a page's name must end in .html")
    check_picture(path)


def write_page(path: Path, whole_page: str) -> None:
    with picture_write(path) as file:
        file.write(sealed(whole_page.encode()))
