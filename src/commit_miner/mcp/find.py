"""The `history_find` tool. The library is imported by the first call that needs it."""

from pydantic import Field

from commit_miner.errors import MinerError
from commit_miner.mcp.history import EngineArguments
from commit_miner.mcp.schema import BOOLEAN, OBJECT, STRING, array, record
from commit_miner.mcp.tool import Call, Json, Limits, Step, Tool
from commit_miner.mcp.trace import SourceName

_ADVISORY_CHARS = 500_000


class FindArguments(EngineArguments):
    source: SourceName = "."
    advisory: str | None = Field(
        None, description="A record (OSV, CVE, NVD, GitHub, CSAF) or text."
    )
    path: str | None = Field(None, description="A file that holds the advisory instead.")
    limit: int = Field(5, ge=1, le=50)
    fixed_in: list[str] = Field([], max_length=20, description="Replaces its fixed versions.")
    any_project: bool = Field(False, description="Search even if the advisory names another.")

    def check(self, limits: Limits) -> None:
        if (self.advisory is None) == (self.path is None):
            raise MinerError("Exactly one of advisory and path is needed", "Give one of them.")
        super().check(limits)


async def _find(args: FindArguments, call: Call) -> Json:
    def work(step: Step) -> Json:
        from commit_miner.report.find import candidate_record, search_summary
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


TOOL = Tool(
    "history_find",
    "Find an advisory's fix",
    "Rank the commits that may have fixed an advisory, each with a score and its reasons. If"
    " convincing is false, do not report any of them as the fix. Pass a fix to history_origin"
    " to learn which releases have the flaw.",
    FindArguments,
    _find,
    record(candidates=array(OBJECT), convincing=BOOLEAN, searched=STRING),
)
