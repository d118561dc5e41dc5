"""A sweep and a tournament on a two-node Ray cluster, with the worker node killed on the way.

test_cluster.py runs this inside namespaces of its own: loopback is its only network, and every
process ends with it. The nodes cannot see the driver's folder, which is hidden by a mount.
"""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

BIN = Path(sys.executable).parent
ADDRESS = "127.0.0.1:6390"
HOME, SCRATCH = Path.cwd(), Path(sys.argv[1])


def start_node(*flags):
    hide = 'mount -t tmpfs none "$0" && cd / && exec "$@"'
    shared = ["--node-ip-address=127.0.0.1", "--num-cpus=1", "--object-store-memory=100000000"]
    command = ["unshare", "--mount", "sh", "-c", hide, HOME, BIN / "ray", "start", *shared, *flags]
    subprocess.run(command, check=True, stdout=sys.stderr)


def processes():
    """Each one's number, parent and command line."""
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            parent = int((folder / "stat").read_text().rpartition(")")[2].split()[1])
            yield int(folder.name), parent, (folder / "cmdline").read_text()
        except OSError:
            continue


def raylets():
    return {pid for pid, _, line in processes() if line.split("\0")[0].endswith("/raylet")}


def igroteka(*words):
    command = [BIN / "igroteka", *words, "--ray", ADDRESS, "--json"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


start_node("--head", "--port=6390", "--include-dashboard=false", f"--temp-dir={SCRATCH}")
head = raylets()
start_node(f"--address={ADDRESS}")
(worker,) = raylets() - head

sweep = igroteka("sweep", "kombat", "--config=short.toml", "--option=level=mine.dat", "--seeds=0-1")
busy = []
while not busy and sweep.poll() is None:
    time.sleep(0.05)
    busy = [pid for pid, parent, line in processes() if parent == worker and "ray::attempt" in line]
for pid in (worker, *busy):
    os.kill(pid, signal.SIGKILL)
swept = json.loads(sweep.communicate()[0])

players = ["random", *(run["folder"] for run in swept["runs"])]
played = igroteka(
    "tournament",
    "kombat",
    *players,
    "--matches=4",
    "--option=level=mine.dat",
    "--option=match_seconds=20",
)
print(
    json.dumps(
        {"killed": len(busy), "sweep": swept, "tournament": json.loads(played.communicate()[0])}
    )
)
