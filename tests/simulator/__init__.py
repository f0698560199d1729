"""A stand-in for the Jev API on loopback. It shows protocol, cost and speed, never accuracy."""

from tests.simulator.faults import FAULTS, TRANSIENT
from tests.simulator.server import Call, Simulator

__all__ = ["FAULTS", "TRANSIENT", "Call", "Simulator"]
