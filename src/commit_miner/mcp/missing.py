"""The `history_missing` tool. The library is imported by the first call that needs it."""

from pydantic import Field

from commit_miner.mcp.history import EngineArguments, Offset, PageSize
from commit_miner.mcp.schema import INTEGER, OBJECT, STRING, array, record
from commit_miner.mcp.tool import Call, Json, Step, Tool
from commit_miner.mcp.trace import SourceName
from commit_miner.trace.missing.findings import State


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


async def _missing(args: MissingArguments, call: Call) -> Json:
    def work(step: Step) -> Json:
        from commit_miner.report.missing import backlog_summary, upstream_record
        from commit_miner.review.filters import Filters
        from commit_miner.trace.missing.run import missing_fixes

        filters = Filters(args.only or ())
        backlog = missing_fixes(
            call.roots.source(args.source),
            fork=None if args.fork is None else call.roots.source(args.fork),
            filters=[filters],
            data_dir=call.data_dir,
            on_progress=step,
            **args.model_dump(include={"upstream", "branch", "engine", "llm", "max_cost"}),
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


TOOL = Tool(
    "history_missing",
    "List fixes that a branch lacks",
    "List every upstream commit since the fork point with its state in a branch or fork, likely"
    " security fixes first. For a missing one, applies says whether it can be cherry-picked"
    " and after lists what to pick before it. Each page compares the branches again.",
    MissingArguments,
    _missing,
    record({"next_offset": INTEGER}, summary=STRING, commits=array(OBJECT), total=INTEGER),
)
