"""Stand-ins for Jev and a chat endpoint. They show protocol, cost and speed, never accuracy."""

from tests.simulator.chat import ChatHost
from tests.simulator.faults import FAULTS, TRANSIENT
from tests.simulator.server import Call, Simulator

__all__ = ["FAULTS", "TRANSIENT", "Call", "ChatHost", "Simulator"]
