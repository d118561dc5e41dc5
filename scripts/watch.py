"""The same as `igroteka watch`."""

import sys

from igroteka_agents.cli import main

if __name__ == "__main__":
    main(["watch", *sys.argv[1:]], prog_name="igroteka")
