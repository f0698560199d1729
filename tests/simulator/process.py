"""The simulator in a process of its own, so that its work is not counted as the client's."""

import json
import subprocess
import sys
from pathlib import Path

from tests.simulator import Call, Simulator


class SimulatorProcess:
    """Takes the string and number settings of `Simulator`. Use it in a `with` block."""

    def __init__(self, **settings):
        self._flags = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
        self.key = settings.get("key", Simulator.key)

    def __enter__(self):
        self._process = subprocess.Popen(
            [sys.executable, "-m", "tests.simulator", *self._flags],
            cwd=Path(__file__).parents[2],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.url = self._process.stdout.readline().strip()
        if not self.url:
            raise RuntimeError("The simulator did not start")
        self.env = {"TYPESAFE_BASE_URL": self.url, "TYPESAFE_API_KEY": self.key}
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.communicate()

    def take_calls(self):
        """The calls since this was last asked."""
        print(file=self._process.stdin, flush=True)
        return [Call(**call) for call in json.loads(self._process.stdout.readline())]
