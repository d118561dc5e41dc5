"""Write docs/results.md, its plots and the README's table from results/.

The page's words are in page.md. A passage there ends at two blank lines, and is left out while
something that it names in braces has not been measured.
"""

import contextlib
import re
from pathlib import Path

import click

from published import ROOT
from published.cells import markdown
from published.tables import NotMeasured, Page

TEMPLATE, IMAGES = Path(__file__).with_name("page.md"), ROOT / "docs" / "images"
README, RESULTS_PAGE = ROOT / "README.md", ROOT / "docs" / "results.md"

_FIELD = re.compile(r"\{(\w+) ?(.*?)\}")  # a method of `Page`, and perhaps its argument
_HEADLINE = re.compile(r"(<!-- table: headline -->\n).*?(<!-- end -->)", re.DOTALL)


def results_text(page: Page) -> str:
    def filled(field: re.Match[str]) -> str:
        found = getattr(page, field[1])(*filter(None, [field[2]]))
        return found if isinstance(found, str) else markdown(found)

    passages = []
    for passage in TEMPLATE.read_text("utf-8").strip().split("\n\n\n"):
        with contextlib.suppress(NotMeasured):
            passages.append(_FIELD.sub(filled, passage))
    return "\n\n".join(passages) + "\n"


def readme_text(page: Page) -> str:
    table = markdown(page.headline())
    return _HEADLINE.sub(lambda mark: f"{mark[1]}{table}\n{mark[2]}", README.read_text("utf-8"))


@click.command(help=__doc__)
def main() -> None:
    from published import plots

    page = Page()
    for path, text in (RESULTS_PAGE, results_text(page)), (README, readme_text(page)):
        if not path.exists() or path.read_text("utf-8") != text:
            path.write_text(text, "utf-8", newline="\n")
    plots.plot_scoreboard(IMAGES / "benchmark.png", page.entrants)
    plots.plot_baselines(IMAGES / "baselines.png", page.results)
    plots.plot_peers(IMAGES / "speed.png", page.rows("peers"))


if __name__ == "__main__":
    main()
