"""Kinds of input on which the local judge is too often wrong when it sounds sure."""

import re
from enum import StrEnum

from commit_miner.judge.local.comparisons import Comparison
from commit_miner.judge.local.reading import Reading
from commit_miner.judge.local.statements import main_question, sentences, words_of
from commit_miner.judge.questions import Choice, Question, Score


class Caution(StrEnum):
    EMPTY = "The state has no words to judge."
    LANGUAGE = "The local judge reads only English well."
    CODE = "The local judge is unreliable on code and diffs."
    LONG = "The local judge read this long state in windows, and may have missed something."
    SCALE = "The local judge is often one level off."
    RULES = "The local judge reads one sentence of a question, and cannot follow rules."
    NEGATION = "The local judge is unreliable on negative questions: ask the opposite."
    NUMBERS = "The local judge cannot count or calculate: do that in code."
    OPINION = "The local judge is unreliable on what is safe, right or implied: ask what is said."
    PASSAGE = "The local judge is unreliable at reasoning over a passage."
    NO_MATCH = "The local judge is often wrong that no option fits."


_ENGLISH = """the a an and or of to in is are was it i you my me this that for on with not have can
    do what how be at we your please from will no as"""
_OTHER_LANGUAGES = """el la los las una que por para con del es mi le les des est et je vous pas une
    mon der das und ist nicht ich ein eine mit mein meine zu il di che non sono não uma meu você
    het een niet ik och är jag nie się jest bir ve yang dan saya de en se"""
_CODE = re.compile(
    r"""(?mx) ^(diff\ --git|@@\ -\d|\#include|[ +-]*(def|fn|func|function)\ \w+\() | \)\ ?[;{]\ *$
    | \w\(\) | \w\ (=|:=|==|=>|\+=)\ \S | \w\.\w+\( | \bSELECT\b.{1,80}\bFROM\b | </\w+>"""
)
_NEGATIVE = re.compile(
    r"(?i)\b(not|no|never|none|neither|without|except|unless|unrelated|irrelevant|other than"
    r"|free (of|from)|lacks?|(?<!at )least)\b|n['\u2019]t\b"
)
_ARITHMETIC = re.compile(
    r"(?i)\b(than|exceeds?|sum|average|twice|equals?|divisible|odd|prime|how many|overdue|expired"
    r"|(at least|at most|over|under|above|below|between|before|after|within|exactly) \S*\d"
    r"|(at least|at most|exactly) \w+|(high|low|larg|small|old|new|cheap|long|short)est)|[<>≤≥]"
)
_OPINION = re.compile(
    r"(?i)\b(should|ought|(un)?safe(ly)?|secure|(mis)?trust\w*|legit\w*|(in)?appropriate|acceptable"
    r"|suitable|harm\w*|malicious|dangerous|risky|(in)?correct(ly)?|(in)?valid|accurate|ok(ay)?"
    r"|iron(y|ic)|sarcas\w+|impl(y|ies)|injection|jailbreak)\b"
)
_ABOUT_THE_TEXT = re.compile(
    r"(?i)\b(this|these|here|the (text|message|e?mail|article|review|comment|ticket|post|tweet|note"
    r"|author|writer|sender|speaker|user|customer|intent|request|report|issue|log|document))\b"
)
_PASSAGE_WORDS = 25
_SAMPLE_CHARS = 4000


def caution_for(reading: Reading, question: Question) -> Caution | None:
    text, asked = reading.text[:_SAMPLE_CHARS], main_question(question.instructions)
    if not re.search(r"\w", reading.text):
        return Caution.EMPTY
    if _is_foreign(text) or _is_foreign(asked):
        return Caution.LANGUAGE
    if _CODE.search(text.replace("\\n", "\n")):
        return Caution.CODE
    if len(reading.windows) > 1:
        return Caution.LONG
    if isinstance(question, Score):
        return Caution.SCALE
    if len(sentences(words_of(question.instructions))) > 2:
        return Caution.RULES
    if _NEGATIVE.search(asked.replace("no more than", "").replace("no less than", "")):
        return Caution.NEGATION
    if isinstance(question, Choice):
        wording = " ".join([asked, *(words_of(d) for d in question.options.values())])
        return Caution.NUMBERS if _ARITHMETIC.search(wording.replace("other than", "")) else None
    return _for_check(reading.text, asked, is_record=reading.is_record)


def _for_check(text: str, asked: str, *, is_record: bool) -> Caution | None:
    comparison = Comparison.find(asked)
    if comparison and comparison.restate(text) != text:
        return None
    if _ARITHMETIC.search(asked):
        return Caution.NUMBERS
    if _OPINION.search(asked):
        return Caution.OPINION
    is_passage = not is_record and len(text.split()) >= _PASSAGE_WORDS
    return Caution.PASSAGE if is_passage and not _ABOUT_THE_TEXT.search(asked) else None


def _is_foreign(text: str) -> bool:
    words = re.findall(r"[^\W\d_]+", text.lower())
    letters = "".join(words)
    if sum(not letter.isascii() for letter in letters) > 0.2 * len(letters):
        return True
    english, other = set(_ENGLISH.split()), set(_OTHER_LANGUAGES.split())
    return sum(word in other for word in words) > sum(word in english for word in words)
