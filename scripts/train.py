"""The same as `igroteka train`."""

import sys

from igroteka_agents.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]], prog_name="igroteka")
