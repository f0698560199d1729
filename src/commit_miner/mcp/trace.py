"""The tools that trace a fix. The library is imported by the first call that needs it."""

from typing import Annotated

from pydantic import Field

from commit_miner.errors import MinerError
from commit_miner.mcp.history import EngineArguments, Offset, PageSize
from commit_miner.mcp.schema import BOOLEAN, INTEGER, OBJECT, STRING, array, record
from commit_miner.mcp.tool import Arguments, Call, Json, Limits, Step, Tool
from commit_miner.trace.missing.states import State

_ADVISORY_CHARS = 500_000
_TAGS = 200

SourceName = Annotated[
    str, Field(description="A repository inside the file roots, or an https URL.")
]


class FindArguments(EngineArguments):
    source: SourceName = "."
    advisory: str | None = Field(None, description="An OSV or CVE JSON 5 record, or plain text.")
    path: str | None = Field(None, description="A file that holds the advisory instead.")
    limit: int = Field(5, ge=1, le=50)
    any_project: bool = Field(False, description="Search even if the advisory names another.")

    def check(self, limits: Limits) -> None:
        if (self.advisory is None) == (self.path is None):
            raise MinerError("Exactly one of advisory and path is needed", "Give one of them.")
        super().check(limits)


class MissingArguments(EngineArguments):
    source: SourceName = "."
    upstream: str = Field(description="Upstream's branch; BASE..BRANCH also sets the fork point.")
    branch: str = Field(description="The branch to check.")
    fork: str | None = Field(None, description="The repository of branch, if it is another one.")
    states: list[State] | None = None
    only: list[str] | None = Field(
        None, description="Any of security, bug, change, or category ids."
    )
    limit: PageSize = 20
    offset: Offset = 0


class OriginArguments(Arguments):
    source: SourceName = "."
    fixes: list[str] = Field(min_length=1, max_length=20, description="The fixing commits.")
    osv: bool = Field(False, description="Also return a draft OSV record.")


async def _find(args: FindArguments, call: Call) -> Json:
    def work(step: Step) -> Json:
        from commit_miner.report.trace import candidate_record, search_summary
        from commit_miner.trace.find.run import find_fix

        found = find_fix(
            call.roots.source(args.source),
            call.roots.read(args.path, _ADVISORY_CHARS) if args.path else args.advisory or "",
            data_dir=call.data_dir,
            on_progress=step,
            **args.model_dump(exclude={"source", "advisory", "path"}),
        )
        return {
            "candidates": [candidate_record(candidate, found) for candidate in found.candidates],
            "convincing": found.is_convincing,
            "searched": " ".join(search_summary(found)),
            "cost": found.cost,
        }

    return await call.in_thread(work)


async def _missing(args: MissingArguments, call: Call) -> Json:
    def work(step: Step) -> Json:
        from commit_miner.report.trace import backlog_summary, upstream_record
        from commit_miner.review.filters import Filters
        from commit_miner.trace.missing.run import missing_fixes

        filters = Filters(args.only or ())
        backlog = missing_fixes(
            call.roots.source(args.source),
            fork=None if args.fork is None else call.roots.source(args.fork),
            filters=[filters],
            data_dir=call.data_dir,
            on_progress=step,
            **args.model_dump(include={"upstream", "branch", "engine", "max_cost"}),
        )
        shown, end = backlog.select(filters, args.states or ()), args.offset + args.limit
        rows = map(upstream_record, shown[args.offset : end])
        return {
            "summary": " ".join(backlog_summary(backlog, len(shown))),
            "commits": [{name: value for name, value in row.items() if value} for row in rows],
            "total": len(shown),
            "unreviewed": len(backlog.unjudged),
            "cost": backlog.usage.usd,
            **({"next_offset": end} if end < len(shown) else {}),
        }

    return await call.in_thread(work)


async def _origin(args: OriginArguments, call: Call) -> Json:
    def work(step: Step) -> Json:
        from commit_miner.report.trace import origin_record
        from commit_miner.trace.origin.osv import draft_record
        from commit_miner.trace.origin.run import trace_origin

        source = call.roots.source(args.source)
        origins = trace_origin(source, args.fixes, data_dir=call.data_dir, on_progress=step)
        rows = [
            origin_record(origin)
            | {"affected": origin.affected[-_TAGS:], "affected_total": len(origin.affected)}
            | {"fixed": origin.fixed[:5], "fixed_total": len(origin.fixed)}
            for origin in origins
        ]
        return {"origins": rows, **({"osv": draft_record(origins)} if args.osv else {})}

    return await call.in_thread(work)


TOOLS = (
    Tool(
        "history_find",
        "Find an advisory's fix",
        "Rank the commits that may have fixed an advisory, each with a score and its reasons. If"
        " convincing is false, do not report any of them as the fix. Pass a fix to history_origin"
        " to learn which releases have the flaw.",
        FindArguments,
        _find,
        record(candidates=array(OBJECT), convincing=BOOLEAN, searched=STRING),
    ),
    Tool(
        "history_missing",
        "List fixes that a branch lacks",
        "List every upstream commit since the fork point with its state in a branch or fork, likely"
        " security fixes first. For a missing one, applies says whether it can be cherry-picked"
        " and after lists what to pick before it. Each page compares the branches again.",
        MissingArguments,
        _missing,
        record({"next_offset": INTEGER}, summary=STRING, commits=array(OBJECT), total=INTEGER),
    ),
    Tool(
        "history_origin",
        "Trace a fix to its origin",
        "For each fix, rank the commits that may have brought the flaw in, and list the tags that"
        f" have the first of them but no fix or backport (the newest {_TAGS}). If known is false,"
        " the affected tags are unknown, not none.",
        OriginArguments,
        _origin,
        record({"osv": OBJECT}, origins=array(OBJECT)),
    ),
)
