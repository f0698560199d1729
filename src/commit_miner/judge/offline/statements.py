"""Questions turned into statements: the model was trained on claims, and reads questions badly."""

import re
from collections.abc import Mapping

from commit_miner.judge.questions import Text

NO_MATCH = "None of the other options fits."
"""The description of a no-match option that the caller did not write."""

_VERB = "is|are|was|were|am|do|does|did|has|have|had|can|could|will|would|should|may|might|must"
_YES_OR_NO = re.compile(rf"(?P<verb>{_VERB}) (?P<rest>.+)", re.I)
_WHICH = re.compile(
    rf"(?:what|which|who|where)(?P<noun>(?: \S+){{0,4}}?) (?P<ask>(?:{_VERB}) .+)", re.I
)
_HOW = re.compile(r"how (?P<quality>\w+) (?P<verb>is|are|was|were) (?P<subject>.+)", re.I)
_ORDER = re.compile(r"(?:rate|classify|score|pick|choose|assess|determine) (the .+)", re.I)
_WHETHER = re.compile(r"(?:\w+ ){0,2}(?:whether|if) ", re.I)
_TOPIC = re.compile(r".*\b(?:about|related to|relevant to|mention|discuss) (.+)", re.I)

_POINTER = re.compile("this|that|these|those")
_PRONOUN = re.compile("i|you|he|she|it|we|they|there|(some|any)(one|thing)")
_DETERMINER = re.compile(f"{_POINTER.pattern}|the|an?|my|y?our|his|her|its|their|any|all|some")
_NOT_A_NOUN = re.compile(
    r"an?|the|in|on|at|to|for|from|about|by|with|still|also|not|more|less|be|been|have|only"
    r"|(any|some)(thing)?|\w+(ed|ing)"
)


def words_of(text: Text | None) -> str:
    """Any structure as one line of words."""
    if isinstance(text, Mapping):
        return " ".join(map(words_of, text.values()))
    if isinstance(text, list | tuple):
        return ", ".join(map(words_of, text))
    return "" if text is None else " ".join(str(text).split())


def name_in_words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]+", " ", name).lower().strip()


def sentences(text: str) -> list[str]:
    return re.split(r"(?<=[?!.]) (?=[A-Z])", text)


def main_question(instructions: Text) -> str:
    """The sentence that asks, without its question mark."""
    parts = sentences(words_of(instructions))
    return next((part for part in parts if part.endswith("?")), parts[0]).rstrip("?.: ")


def is_yes_or_no(question: str) -> bool:
    return bool(_YES_OR_NO.fullmatch(question))


def claim(question: str) -> str:
    """`Is the job approved` gives `The job is approved.`; a statement stays as it is."""
    if not (asked := _YES_OR_NO.fullmatch(question)):
        whether = _WHETHER.match(question)
        return _sentence(question[whether.end() if whether else 0 :])
    if asked["verb"].lower() in ("do", "does"):  # "Did" stays, or the tense would be lost.
        return _sentence(asked["rest"])
    subject, rest = _split_subject(asked["rest"])
    return _sentence(subject, asked["verb"].lower(), rest)


def without_not(question: str) -> str | None:
    """`Is it not late` gives `Is it late`, whose answer is the opposite."""
    if not (asked := _YES_OR_NO.fullmatch(question)):
        return None
    subject, rest = _split_subject(asked["rest"])
    return f"{asked['verb']} {subject} {rest[4:]}" if rest.startswith("not ") else None


def denial(question: str) -> str:
    if not (asked := _YES_OR_NO.fullmatch(question)):
        return _sentence("It is not true that", _uncapitalised(claim(question)))
    subject, rest = _split_subject(asked["rest"])
    return _sentence(subject, asked["verb"].lower(), "not", rest)


def topic(question: str) -> str | None:
    """What a question says that the text is about, if it does."""
    found = _TOPIC.fullmatch(question)
    return about(found[1]) if found else None


def about(option: str) -> str:
    return _sentence("This text is about", _uncapitalised(option))


def answered(question: str, answer: str) -> str | None:
    """`What is the tone` and `rude` give `The tone is rude.`, where the form allows it."""
    answer = _uncapitalised(answer)
    if order := _ORDER.fullmatch(question):
        return _sentence(order[1], "is", answer)
    if not (which := _WHICH.fullmatch(question)):
        return None
    verb, rest = which["ask"].split(" ", 1)
    first, last = rest.split()[0].lower(), rest.split()[-1]
    if not (_DETERMINER.fullmatch(first) or _PRONOUN.fullmatch(first)):
        return None
    if verb in ("do", "does", "did") or re.fullmatch(r"about|for|to|in|from|\w+(ing|ed)", last):
        return _sentence(claim(which["ask"]).rstrip("."), answer)
    if which["noun"] and "of" not in which["noun"].split():
        return _sentence(f"The{which['noun']} of", rest, verb, answer)
    return _sentence(rest, verb, answer)


def level(question: str, description: str) -> str:
    if len(description.split()) > 3:
        return _sentence(description)
    return answered(question, description) or _sentence("This text is", description.lower())


def quality(question: str) -> str | None:
    """`How urgent is this` gives `This is urgent.`"""
    how = _HOW.fullmatch(question)
    return _sentence(how["subject"], how["verb"], how["quality"]) if how else None


def _split_subject(clause: str) -> tuple[str, str]:
    """A guess without a parser: a pronoun, or a noun with its determiner and any `of` phrase."""
    words = clause.split()
    lower = clause.lower().split()
    is_pronoun = _PRONOUN.fullmatch(lower[0]) or len(words) < 3
    if is_pronoun or (_POINTER.fullmatch(lower[0]) and _NOT_A_NOUN.fullmatch(lower[1])):
        end = 1
    else:
        end = 2 if _DETERMINER.fullmatch(lower[0]) else 1
        while end + 2 < len(words) and lower[end] in ("of", "and"):
            end += 3 if _DETERMINER.fullmatch(lower[end + 1]) else 2
        end = min(end, len(words) - 1)
    return " ".join(words[:end]), " ".join(words[end:])


def _uncapitalised(text: str) -> str:
    return text if text[:2].isupper() else text[:1].lower() + text[1:]


def _sentence(*parts: str) -> str:
    text = " ".join(filter(None, parts)).rstrip(".")
    return f"{text[:1].upper()}{text[1:]}."
