"""Kinds of input on which the offline judge cannot be trusted, even when it sounds sure."""

import re
from enum import StrEnum

from commit_miner.judge.offline.comparisons import Comparison
from commit_miner.judge.offline.premise import Premise
from commit_miner.judge.offline.statements import main_question, sentences, words_of
from commit_miner.judge.questions import Choice, Question, Score


class Caution(StrEnum):
    EMPTY = "The state has no words to judge."
    LANGUAGE = "The offline judge reads only English well."
    CODE = "The offline judge is unreliable on code and commits: scan them instead."
    COMMAND = "The offline judge does not know what a command does."
    MIXED = "The text tells of both success and failure, which the offline judge cannot weigh."
    LONG = "The offline judge read this long state in windows, and may have missed something."
    SCALE = "The offline judge is often one level off."
    RULES = "The offline judge reads one sentence of a question, and cannot follow rules."
    NEGATION = "The offline judge is unreliable on negative questions: ask the opposite."
    DISCLAIMER = "The text rules something out, which the offline judge tends to overlook."
    OPEN = "This is not a yes-or-no question."
    NUMBERS = "The offline judge cannot count or calculate: do that in code."
    OPINION = "The offline judge is unreliable on what is safe, fit or implied: ask what is said."
    PASSAGE = "The offline judge is unreliable at reasoning over a passage."
    NO_MATCH = "The offline judge is often wrong that no option fits."
    UNSAID = "The offline judge found nothing in the text that settles this either way."
    WEAK = "The offline judge's evidence is too weak to act on."


_ENGLISH = """the a an and or of to in is are was it i you my me this that for on with not have can
    do what how be at we your please from will no as"""
_OTHER_LANGUAGES = """el la los las una que por para con del es mi le les des est et je vous pas une
    mon der das und ist nicht ich ein eine mit mein meine zu il di che non sono não uma meu você
    het een niet ik och är jag nie się jest bir ve yang dan saya de en se"""
_CODE = re.compile(
    r"""(?mx) ^(diff\ --git|@@\ -\d|\#include|[ +-]*(def|fn|func|function)\ \w+\() | \)\ ?[;{]\ *$
    | \w\(\) | \w\ (:=|==|=>|\+=)\ \S | ^[ +-]*[\w.]+\ =\ \S | \w\.\w+\( | \bSELECT\b.{1,80}\bFROM\b
    | </\w+>"""
)
_COMMAND = re.compile(
    r"""(?mx) (?: ^ | "(?:command|cmd|run|script)":\ " ) [ `]* (?: [$#>]\ [a-z]
      | [a-z./][\w./-]* (?: \ [^\s]+ ){0,3}? \ (?: --?[a-zA-Z] | [~.]?/\w | [|>]\ | && | \w+=/ )
      | (?: sudo | git | docker | kubectl | helm | terraform | aws | gcloud | npm | pip | rm | mv
          | dd | mkfs\S* | chmod | chown | systemctl | redis-cli | psql | [A-Z][a-z]+-[A-Z]\w+ )\ \S
      | (?i: (?: drop | truncate | alter )\ (?: table | database | schema ) | delete\ from
          | insert\ into | update\ \w+\ set ) \b )"""
)
_ABOUT_A_COMMAND = re.compile(r"(?i)\b(th(is|e) (\w+ )?(command|script|query|snippet)|this code)\b")
_FAILURE = r"fail\w*|errors?|timed out|crash\w*|cancell?ed|aborted|broken?|rolled\ back"
_SUCCESS = r"pass(ed|es|ing)?|succe\w+|ok|green"
_OUTCOME = re.compile(rf"(?i)\b({_FAILURE}|{_SUCCESS}|work\w*|problems?|wrong|healthy|clean)\b")
_BOTH_OUTCOMES = re.compile(
    rf"""(?isx) (?= .*? \b(?:{_FAILURE}|but|except|however)\b ) (?= .*? \b(?:{_SUCCESS})\b )
    | .*? \b (?: 0\ (?:{_FAILURE}) | (?:{_FAILURE})"?\ ?[:=]\ ?0
        | \d+ (?: (?:\ of\ |\ out\ of\ |/) \d+ | % )\ (?:\w+\ ){{0,2}} (?:{_SUCCESS}) ) \b"""
)
_COMMITS = re.compile(r"(?i)\b(commit|diff|patch|pull request|(kind|type) of change)\b")
_NEGATIVE = re.compile(
    r"(?i)\b(not|no|never|none|neither|without|except|unless|unrelated|irrelevant|other than"
    r"|free (of|from)|lacks?|(?<!at )least)\b|n['\u2019]t\b"
)
_ARITHMETIC = re.compile(
    r"(?i)\b(than|exceeds?|sum|combined|together|difference|average|twice|equals?|divisible"
    r"|odd|prime|how many|overdue|expired"
    r"|(at least|at most|over|under|above|below|between|before|after|within|exactly) \S*\d"
    r"|(at least|at most|exactly) \w+|(high|low|larg|small|old|new|cheap|long|short)est)|[<>≤≥]"
)
_TIMING = re.compile(r"(?i)\b(late|early|on time|before|after|past|recent|weekend)\b")
_DATE = re.compile(r"\b\d{1,4}[-/.]\d\d?[-/.]\d{2,4}|\b\d\d?:\d\d")
_OPEN_QUESTION = re.compile(r"(?i)(what|which|who|where|why|how)\b")
_DISCLAIMER = re.compile(r"(?i)(\bnot|n['\u2019]t) (want|need|asking|looking|about|interested)\b")
_OPINION = re.compile(
    r"(?i)\b(should|ought|(un)?safe(ly)?|secure|(mis)?trust\w*|legit\w*|(in)?appropriate|acceptable"
    r"|suitable|harm\w*|malicious|dangerous|risky|(in)?correct(ly)?|(in)?valid|accurate|ok(ay)?"
    r"|destructive|(ir)?reversible|read-only|vulnerab\w+"
    r"|personal(ly)? (data|info\w*|ident\w+)|pii|sensitive|confidential|secrets?|credentials?"
    r"|iron(y|ic)|sarcas\w+|impl(y|ies)|injection|jailbreak|offensive|toxic|hateful|abusive)\b"
)
_ABOUT_THE_TEXT = re.compile(
    r"(?i)\b(this|these|here|the (text|message|e?mail|article|review|comment|ticket|post|tweet|note"
    r"|author|writer|sender|speaker|user|customer|intent|request|report|issue|log|document))\b"
)
_FEELINGS = re.compile(
    r"(?i)\b(sentiment|emotion|tone|mood|feel\w*|angry|(un)?happy|sad|upset|frustrated|positive"
    r"|negative|rude|polite|funny)\b"
)
_SIMPLE_QUESTION_WORDS, _SENTENCE_WORDS, _PASSAGE_WORDS = 6, 12, 50
_SAMPLE_CHARS = 4000


def caution_for(premise: Premise, question: Question) -> Caution | None:
    text, asked = premise.text[:_SAMPLE_CHARS], main_question(question.instructions)
    if not re.search(r"\w", premise.text):
        return Caution.EMPTY
    if _is_foreign(text) or _is_foreign(asked):
        return Caution.LANGUAGE
    if _CODE.search(text.replace("\\n", "\n")) or _COMMITS.search(asked):
        return Caution.CODE
    if _COMMAND.search(text) or _ABOUT_A_COMMAND.search(asked):
        return Caution.COMMAND
    if len(premise.windows) > 1:
        return Caution.LONG
    if isinstance(question, Score):
        return Caution.SCALE
    if len(sentences(words_of(question.instructions))) > 2:
        return Caution.RULES
    if _NEGATIVE.search(asked.replace("no more than", "").replace("no less than", "")):
        return Caution.NEGATION
    options = question.options if isinstance(question, Choice) else {}
    wording = " ".join([asked, *map(words_of, options.values())])
    if _OUTCOME.search(" ".join([wording, *options])) and _BOTH_OUTCOMES.match(text):
        return Caution.MIXED
    if isinstance(question, Choice):
        if _DISCLAIMER.search(text):
            return Caution.DISCLAIMER
        return Caution.NUMBERS if _ARITHMETIC.search(wording.replace("other than", "")) else None
    return _for_check(premise, asked)


def _for_check(premise: Premise, asked: str) -> Caution | None:
    comparison = Comparison.find(asked, premise.text)
    is_settled = comparison and comparison.settles(premise.text)
    if _ARITHMETIC.search(comparison.rest if comparison and is_settled else asked):
        return Caution.NUMBERS
    if _TIMING.search(asked) and _DATE.search(premise.text):
        return Caution.NUMBERS
    if _OPEN_QUESTION.match(asked):
        return Caution.OPEN
    if _OPINION.search(asked):
        return Caution.OPINION
    if premise.is_record or _ABOUT_THE_TEXT.search(asked):
        return None
    is_simple = len(asked.split()) <= _SIMPLE_QUESTION_WORDS or (
        comparison and comparison.dimension
    )
    most_words = _PASSAGE_WORDS if is_simple else _SENTENCE_WORDS
    return Caution.PASSAGE if len(premise.text.split()) > most_words else None


def is_machine_output(text: str) -> bool:
    """Logs and error messages: the models learnt from prose, and miss what these imply."""
    words = text[:_SAMPLE_CHARS].split()
    odd = sum(
        bool(re.search(r"\w[=:_/.\[(]+\w|^[\w.]+:$|^[A-Z]{4,}\b|^\[", word)) for word in words
    )
    return odd >= 0.1 * len(words) or not set(_ENGLISH.split()) & set(map(str.lower, words))


def is_about_feelings(question: Question) -> bool:
    """People differ on these, so the same evidence earns less certainty."""
    return bool(_FEELINGS.search(main_question(question.instructions)))


def _is_foreign(text: str) -> bool:
    words = re.findall(r"[^\W\d_]+", text.lower())
    letters = "".join(words)
    if sum(not letter.isascii() for letter in letters) > 0.2 * len(letters):
        return True
    english, other = set(_ENGLISH.split()), set(_OTHER_LANGUAGES.split())
    return sum(word in other for word in words) > max(1, sum(word in english for word in words))
