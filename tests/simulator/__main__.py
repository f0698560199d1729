"""`python -m tests.simulator --latency 0.25` prints its URL and serves until it is stopped.

Each line on standard input is answered with a JSON list of the calls since the last one.
"""

import argparse
import json
import sys
import threading
from dataclasses import fields

from tests.simulator import Simulator

parser = argparse.ArgumentParser(description=__doc__)
for setting in fields(Simulator):
    if setting.type in (str, int, float):
        flag = "--" + setting.name.replace("_", "-")
        parser.add_argument(flag, type=setting.type, default=setting.default)

with Simulator(**vars(parser.parse_args()), keeps_bodies=False) as simulator:
    print(simulator.url, flush=True)
    for _ in sys.stdin:
        calls, simulator.calls = simulator.calls, []
        print(json.dumps([vars(call) for call in calls]), flush=True)
    threading.Event().wait()
