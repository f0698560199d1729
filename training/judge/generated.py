"""Tasks with no public source: rows from templates, and model-labelled ones in `written.json`."""

import json
from pathlib import Path

ROWS = 100
CITIES = ["Paris", "Rome", "Oslo", "Lima", "Cairo"]
PEOPLE = ["Ana", "Ben", "Chloe", "Dev", "Eli"]
PLANS = ["free", "pro", "team"]


def tasks(chance):
    for task, make in [("quantities", quantity), ("counts", count), ("records", ticket)]:
        yield task, None, [make(chance) for _ in range(ROWS)]
    yield "roles", dict.fromkeys(CITIES), [trip(chance) for _ in range(ROWS)]
    written = json.loads(Path(__file__).with_name("written.json").read_text(encoding="utf-8"))
    for task, entry in written.items():
        levels = entry.get("levels")
        answers = range(len(levels)) if levels else (False, True)
        rows = [
            (state, question, answer)
            for question, groups in entry["questions"].items()
            for answer, states in zip(answers, groups, strict=True)
            for state in states
        ]
        yield task, levels, rows


def quantity(chance):
    price, kilos, millis, megabytes = (chance.randint(1, most) for most in (500, 60, 900, 4000))
    dollars, limit, tenths, gigabytes = (chance.randint(1, most) for most in (500, 60, 9, 3))
    states = [
        {"total_usd": price, "weight_kg": kilos, "latency_ms": millis, "size_mb": megabytes},
        f"The order costs ${price} and weighs {kilos} kg. "
        f"The request took {millis} ms and the file is {megabytes} MB.",
    ]
    questions = [
        (f"Is the order total above ${dollars}?", price > dollars),
        (f"Does the order cost at least {dollars} dollars?", price >= dollars),
        (f"Does the order weigh at most {limit} kg?", kilos <= limit),
        (f"Did the request take longer than 0.{tenths} seconds?", millis > tenths * 100),
        (f"Is the file smaller than {gigabytes} GB?", megabytes < gigabytes * 1000),
    ]
    return chance.choice(states), *chance.choice(questions)


def count(chance):
    stars, forks, many, few = (chance.randint(1, most) for most in (400, 9, 400, 9))
    states = [{"forks": forks, "stars": stars}, f"The project has {stars} stars and {forks} forks."]
    questions = [
        (f"Does it have more than {many} stars?", stars > many),
        (f"Does it have at most {many} stars?", stars <= many),
        (f"Does the project have fewer than {few} forks?", forks < few),
        (f"Are there at least {few} forks?", forks >= few),
    ]
    return chance.choice(states), *chance.choice(questions)


def ticket(chance):
    is_open, is_urgent, is_verified = (chance.random() < 0.5 for _ in range(3))
    (assignee, reporter), (plan, asked_plan) = chance.sample(PEOPLE, 2), chance.choices(PLANS, k=2)
    person = chance.choice([assignee, reporter])
    state = {
        "state": "open" if is_open else "closed",
        "priority": "high" if is_urgent else "low",
        "assignee": assignee,
        "reporter": reporter,
        "account": {"plan": plan, "verified": is_verified},
    }
    questions = [
        ("Is the ticket open?", is_open),
        ("Is the account verified?", is_verified),
        (f"Is the account on the {asked_plan} plan?", plan == asked_plan),
        (f"Is the ticket assigned to {person}?", person == assignee),
        ("Is the ticket open and high priority?", is_open and is_urgent),
    ]
    return state, *chance.choice(questions)


def trip(chance):
    """Two options are in the text, so only the question tells them apart."""
    (start, end), person = chance.sample(CITIES, 2), chance.choice(PEOPLE)
    states = [
        f"{person} is flying from {start} to {end}.",
        f"Next week {person} travels to {end} from {start}.",
        {"traveller": person, "origin": start, "destination": end},
    ]
    questions = [
        ("What is the destination?", end),
        ("Where is the traveller going?", end),
        ("Which city does the trip start from?", start),
    ]
    return chance.choice(states), *chance.choice(questions)
