"""Every way in which the API is known to fail, by name."""

from dataclasses import dataclass, field


@dataclass
class Refusal(Exception):
    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)


def typed(status, error_type, message=None, headers=None):
    detail = {"error_type": error_type} | ({"message": message} if message else {})
    return Refusal(status, {"detail": detail}, headers or {})


REFUSALS = {
    "max_tokens": lambda: typed(400, "max_tokens_exceeded"),
    "usage": lambda: typed(400, "api_usage_error", "Unknown model"),
    "bad_request": lambda: Refusal(400, {"detail": "A question id is empty"}),
    "wrong_key": lambda: typed(401, "authentication_error", "Invalid API key"),
    "billing": lambda: typed(402, "billing_error", "No credit left"),
    "no_key": lambda: typed(403, "authentication_error", "Not authenticated"),
    "firewall": lambda: Refusal(403, "<!DOCTYPE html><title>Blocked</title>"),
    "request_timeout": lambda: Refusal(408),
    "too_large": lambda: Refusal(413),
    "schema": lambda: Refusal(422, {"detail": [{"loc": ["body"], "msg": "Bad", "type": "value"}]}),
    "rate_limit": lambda: Refusal(429, {"error": {"message": "Slow down"}}),
    "server_error": lambda: Refusal(500, {"error": "Internal error"}),
    "bad_gateway": lambda: Refusal(502, "<html>Bad gateway</html>"),
    "unavailable": lambda: Refusal(503, {"message": "Unavailable"}),
    "overloaded": lambda: typed(529, "system_overloaded", "Overloaded"),
}

# These spoil the last answer of a reply that is billed all the same.
SPOILED = {
    "missing_answer": None,
    "out_of_range": {"type": "noul", "noul": 1.5},
    "wrong_type": {"type": "noul", "noul": "0.5"},
    "refusal": {"type": "refusal"},
}

FAULTS = (*REFUSALS, *SPOILED, "not_json", "reset", "hang")
TRANSIENT = ("request_timeout", "rate_limit", "server_error", "bad_gateway", "overloaded", "reset")
