"""The tools that ask one question, and `jev_models`."""

from dataclasses import asdict
from typing import Annotated, Any

from pydantic import Field, GetPydanticSchema, WithJsonSchema
from pydantic_core import core_schema

from commit_miner.judge import MAX_LEVELS, Noul
from commit_miner.judge.calls.results import ActionThresholds, YesNoThresholds, to_json
from commit_miner.mcp.schema import (
    BOOLEAN,
    INTEGER,
    NUMBER,
    OBJECT,
    STRING,
    STRING_OR_NULL,
    Schema,
    array,
    record,
)
from commit_miner.mcp.tool import Arguments, Call, Json, Tool

# Some clients refuse a list of types, and others an array without `items`.
_TEXT = {"anyOf": [dict(STRING), dict(OBJECT), array({})]}
_ONE_ERROR = GetPydanticSchema(
    lambda source, handler: core_schema.custom_error_schema(
        handler(source), "text", custom_error_message="Input should be a string, object or array"
    )
)
Text = Annotated[str | dict[str, Any] | list[Any], _ONE_ERROR, WithJsonSchema(_TEXT)]
Description = Text | None
Choices = dict[str, Description]
Levels = Annotated[list[Text], Field(json_schema_extra={"minItems": 2, "maxItems": MAX_LEVELS})]
Threshold = Annotated[float, Field(ge=0, le=1)]

State = Annotated[Text, Field(description="What to judge: text, or JSON such as a record.")]
Question = Annotated[Text, Field(description="The whole instruction: the judge sees no other.")]
Model = Annotated[str | None, Field(description="A Jev model, or 'local'.")]
ActAbove = Annotated[Threshold, Field(description="Least confidence for 'act'.")]
ReviewAbove = Annotated[Threshold, Field(description="Least for 'review'; below is 'abstain'.")]
YesBound = Annotated[Threshold, Field(description="Least probability for 'yes'.")]
NoBound = Annotated[Threshold, Field(description="Greatest probability for 'no'.")]

META = {"model": STRING, "usage": OBJECT, "latency_ms": INTEGER}
_ACTION = {"enum": ["act", "review", "abstain"]}


class ClassifyArguments(Arguments):
    state: State
    question: Question
    options: Choices = Field(
        description="Name to what sets it apart, or null. The judge reads both."
    )
    add_none: bool = Field(True, description="Add a no-match option, named in none_option.")
    act_above: ActAbove = ActionThresholds.act_above
    review_above: ReviewAbove = ActionThresholds.review_above
    model: Model = None


class ScoreArguments(Arguments):
    state: State
    question: Question
    levels: Levels = Field(description="Each level in words, lowest first.")
    act_above: ActAbove = ActionThresholds.act_above
    review_above: ReviewAbove = ActionThresholds.review_above
    model: Model = None


class CheckArguments(Arguments):
    state: State
    question: Question
    yes_means: Description = Field(None, description="A statement that is true if yes.")
    no_means: Description = Field(None, description="A statement that is true if no.")
    yes_at_or_above: YesBound = YesNoThresholds.yes_at_or_above
    no_at_or_below: NoBound = YesNoThresholds.no_at_or_below
    model: Model = None


async def _classify(args: ClassifyArguments, call: Call) -> Json:
    thresholds = ActionThresholds(args.act_above, args.review_above)
    result = await call.judgments.classify(
        args.state,
        args.question,
        args.options,
        add_none=args.add_none,
        thresholds=thresholds,
        model=args.model,
    )
    return to_json(result)


async def _score(args: ScoreArguments, call: Call) -> Json:
    thresholds = ActionThresholds(args.act_above, args.review_above)
    return to_json(
        await call.judgments.score(
            args.state, args.question, args.levels, thresholds=thresholds, model=args.model
        )
    )


async def _check(args: CheckArguments, call: Call) -> Json:
    noul = Noul(args.question, args.yes_means, args.no_means)
    thresholds = YesNoThresholds(args.yes_at_or_above, args.no_at_or_below)
    return to_json(
        await call.judgments.check(args.state, noul, thresholds=thresholds, model=args.model)
    )


async def _models(args: Arguments, call: Call) -> Json:
    judge = call.judgments.judges.pick()
    return {"active_model": judge.model, "models": list(map(asdict, await judge.models()))}


def _judgment(**fields: Schema) -> Schema:
    return record({"caution": STRING, "uncalibrated": STRING}, **fields, thresholds=OBJECT, **META)


CLASSIFY = Tool(
    "jev_classify",
    "Classify into one of your options",
    "Choose the one option that fits a state. Returns the choice, every option's probability, a"
    " confidence and an action. Use it when your options exclude each other; it cannot invent one."
    " Use jev_score for ordered levels, jev_check for yes or no, jev_ask for overlapping labels"
    " and jev_triage for many items. Give 1-254 options, or 2-255 with add_none off; keep"
    " review_above <= act_above. When no_match is true, 'act' means that surely nothing fits.",
    ClassifyArguments,
    _classify,
    _judgment(
        choice=STRING,
        confidence=NUMBER,
        probabilities=OBJECT,
        none_option=STRING_OR_NULL,
        no_match=BOOLEAN,
        action=_ACTION,
    ),
)
SCORE = Tool(
    "jev_score",
    "Rate on your scale",
    "Place a state on an ordered scale, such as severity. Returns the expected level (0 to n-1,"
    " fractional), each level's probability, a confidence and an action. Use jev_classify for"
    " options with no order and jev_check for yes or no. Give 2-10 levels; keep review_above <="
    " act_above.",
    ScoreArguments,
    _score,
    _judgment(score=NUMBER, confidence=NUMBER, probabilities=OBJECT, legend=OBJECT, action=_ACTION),
)
CHECK = Tool(
    "jev_check",
    "Answer yes or no",
    "Answer one yes-or-no question about a state. Returns the probability of yes and a verdict,"
    " 'uncertain' between the two bounds; keep no_at_or_below <= yes_at_or_above. Use jev_ask for"
    " several questions, jev_classify to pick among answers, and code for counts and arithmetic.",
    CheckArguments,
    _check,
    _judgment(probability_yes=NUMBER, verdict={"enum": ["yes", "no", "uncertain"]}),
)
MODELS = Tool(
    "jev_models",
    "List models",
    "Name the active model and the others that `model` accepts. Use it to see whether Jev or the"
    " weaker keyless offline judge will answer, or to test the key. It judges and bills nothing.",
    Arguments,
    _models,
    record(
        active_model=STRING,
        models=array(record(name=STRING, description=STRING, release_date=STRING)),
    ),
    read_only=True,
)
