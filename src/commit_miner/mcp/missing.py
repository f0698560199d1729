"""The `history_missing` tool. The library is imported by the first call that needs it."""

from pydantic import Field

from commit_miner.errors import MinerError
from commit_miner.mcp.history import EngineArguments, Offset, PageSize
from commit_miner.mcp.schema import INTEGER, OBJECT, STRING, array, record
from commit_miner.mcp.tool import Call, Json, Limits, Step, Tool
from commit_miner.mcp.trace import SourceName
from commit_miner.trace.missing.findings import State


class MissingArguments(EngineArguments):
    source: SourceName = "."
    upstream: str = Field("HEAD", description="BASE..BRANCH also sets the fork point.")
    branch: str | None = Field(None, description="The branch to check.")
    path: str | None = Field(None, description="Or a folder or tarball with a copy of the code.")
    fork: str | None = Field(None, description="The repository of branch, if it is another one.")
    states: list[State] | None = None
    only: list[str] | None = Field(
        None, description="Any of security, bug, change, or category ids."
    )
    limit: PageSize = 20
    offset: Offset = 0
    patches: str | None = Field(None, description="A new folder to write a quilt series to.")

    def check(self, limits: Limits) -> None:
        if (self.branch is None) == (self.path is None) or (self.path and self.fork):
            raise MinerError("Exactly one of branch and path is needed", "fork goes with branch.")
        super().check(limits)


async def _missing(args: MissingArguments, call: Call) -> Json:
    def work(step: Step) -> Json:
        from commit_miner.report.missing.wording import (
            backlog_summary,
            patch_record,
            upstream_record,
        )
        from commit_miner.review.filters import Filters
        from commit_miner.trace.missing.quilt import check_folder, write_patches
        from commit_miner.trace.missing.run import missing_fixes

        filters = Filters(args.only or ())
        source = call.roots.source(args.source)
        folder = None if args.patches is None else check_folder(call.roots.path(args.patches))
        # With a fork, a branch is never taken for a path, which might lie outside the roots.
        fork = source if args.fork is None else call.roots.source(args.fork)
        backlog = missing_fixes(
            source,
            args.upstream,
            args.branch or "" if args.path is None else call.roots.path(args.path),
            fork=fork if args.path is None else None,
            filters=[filters],
            data_dir=call.data_dir,
            on_progress=step,
            **args.model_dump(include={"engine", "llm", "max_cost"}),
        )
        shown, end = backlog.select(filters, args.states or ()), args.offset + args.limit
        rows = map(upstream_record, shown[args.offset : end])
        patches = write_patches(backlog, folder, shown if filters else None) if folder else None
        return {
            **({} if patches is None else {"patches": list(map(patch_record, patches))}),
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
    "List every upstream commit since the fork point with its state in a branch or copy, likely"
    " security fixes first. Trust lacking: unsure and partly_fixed count. applies says whether one"
    " can be cherry-picked, after what to pick first, and follow_ups what to pick too. Each page"
    " compares again. Only patches writes files.",
    MissingArguments,
    _missing,
    record(
        {"next_offset": INTEGER, "patches": array(OBJECT)},
        summary=STRING,
        commits=array(OBJECT),
        total=INTEGER,
    ),
)
