"""The API's checks on a request body."""

import json

from tests.simulator.faults import Refusal, typed

_TEXT = (str, dict, list)
_DEEPEST = 64


def parse(content, is_strict):
    try:
        body = json.loads(content, parse_constant=_not_finite)
        json.dumps(body, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        raise typed(400, "api_usage_error", "Lone surrogate") from None
    except (ValueError, RecursionError):
        raise _invalid("Invalid JSON") from None
    _expect(isinstance(body, dict), "Expected an object")
    if is_strict and body.keys() - {"model", "state", "questions"}:
        raise typed(400, "api_usage_error", "Unknown field")
    _expect(isinstance(body.get("model"), str), "Expected a string", "model")
    _expect(isinstance(body.get("state"), _TEXT), "Expected text", "state")
    _expect(_depth(body["state"]) <= _DEEPEST, "Nested too deeply", "state")
    questions = body.get("questions")
    _expect(isinstance(questions, dict) and questions, "Expected questions", "questions")
    for id_, question in questions.items():
        _check_question(id_, question)
    return body


def _check_question(id_, question):
    where = ("questions", id_)
    _expect(isinstance(question, dict), "Expected an object", *where)
    instructions, criteria = question.get("instructions"), question.get("criteria")
    _expect(_is_optional_text(instructions), "Expected text", *where, "instructions")
    match question.get("type"):
        case "noul":
            is_valid = criteria is None or _is_described(criteria)
            is_empty = instructions is None and not criteria
        case "choice":
            is_valid, is_empty = _is_described(criteria) and len(criteria) <= 255, not criteria
        case "score":
            is_valid = isinstance(criteria, list) and 1 <= len(criteria) <= 10
            is_valid = is_valid and all(isinstance(level, _TEXT) for level in criteria)
            is_empty = False
        case _:
            raise _invalid("Unknown type", *where, "type")
    _expect(is_valid, "Invalid criteria", *where, "criteria")
    if is_empty or not id_:
        raise Refusal(400, {"detail": "A question or its id is empty"})


def _is_optional_text(value):
    return value is None or isinstance(value, _TEXT)


def _is_described(criteria):
    return isinstance(criteria, dict) and all(map(_is_optional_text, criteria.values()))


def _depth(value):
    inside = value.values() if isinstance(value, dict) else value
    return 1 + max(map(_depth, inside), default=0) if isinstance(value, dict | list) else 0


def _not_finite(name):
    raise ValueError(name)


def _expect(condition, message, *where):
    if not condition:
        raise _invalid(message, *where)


def _invalid(message, *where):
    return Refusal(422, {"detail": [{"loc": ["body", *where], "msg": message, "type": "value"}]})
