"""The same as `igroteka selfplay`."""

import sys

from igroteka_agents.cli import main

if __name__ == "__main__":
    main(["selfplay", *sys.argv[1:]], prog_name="igroteka")
