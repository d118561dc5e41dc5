"""The same as `igroteka evaluate`."""

import sys

from igroteka_agents.cli import main

if __name__ == "__main__":
    main(["evaluate", *sys.argv[1:]], prog_name="igroteka")
