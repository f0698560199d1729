"""The tools that scan Git history and read saved scans.

The library is imported by the first call that needs it, to keep start-up short.
"""

from typing import Annotated, Literal

from pydantic import Field

from commit_miner.errors import MinerError
from commit_miner.mcp.schema import INTEGER, OBJECT, STRING, array, record
from commit_miner.mcp.tool import Arguments, Call, Json, Limits, Step, Tool

ScanId = Annotated[str, Field(description="A scan's id, a unique prefix of it, or 'latest'.")]
PageSize = Annotated[int, Field(ge=1, le=200)]
Offset = Annotated[int, Field(ge=0, description="From next_offset, for the next page.")]
Probability = Annotated[float, Field(ge=0, le=1)]


class SpendingArguments(Arguments):
    llm: str | None = Field(None, description="The server's --llm model, as a second reader.")
    max_cost: float | None = Field(
        None, ge=0, description="Most US dollars to spend. Needed unless the engine is local."
    )

    def check(self, limits: Limits) -> None:
        from commit_miner.engines.factory import build_engine
        from commit_miner.engines.options import EngineOptions

        if self.llm not in (None, limits.llm):
            hint = f"Give {limits.llm!r}." if limits.llm else "Start the server with --llm MODEL."
            raise MinerError("This server sends nothing to that model", hint)
        options = EngineOptions(**self.model_dump(include={"engine", "llm"}))
        if not build_engine(options).costs_money:
            return
        if self.max_cost is None:
            raise MinerError(
                f"The {self.llm or options.engine} engine is paid, so it needs a cost cap",
                "Give max_cost in US dollars, or use the local engine.",
            )
        if limits.max_cost is not None and self.max_cost > limits.max_cost:
            raise MinerError(
                f"max_cost is above this server's cap of ${limits.max_cost:g}", "Lower it."
            )


class EngineArguments(SpendingArguments):
    engine: Literal["local", "jev", "cascade", "auto"] = Field(
        "local", description="local is free and sends nothing; the others may send code to Jev."
    )


class ScanArguments(EngineArguments):
    source: str = Field(".", description="A repository inside the file roots, or an https URL.")
    range: str | None = Field(None, description="Git revisions, such as v1.0..v1.1 or a branch.")
    limit: int | None = Field(None, ge=1, le=1_000_000, description="The newest N of them.")
    since: str | None = Field(None, description="YYYY-MM-DD, in UTC.")
    until: str | None = Field(None, description="YYYY-MM-DD, included.")
    paths: list[str] | None = Field(None, description="Only commits that touch these.")
    commits: list[str] | None = Field(None, description="Exactly these; excludes other choices.")
    first_parent: bool = False
    all: bool = Field(False, description="The whole history of HEAD.")
    new: bool = Field(False, description="Only commits that no call with new has returned.")


class ListArguments(Arguments):
    limit: PageSize = 10
    offset: Offset = 0


class QueryArguments(Arguments):
    scan: ScanId = "latest"
    only: list[str] | None = Field(
        None, description="Any of security, bug, change, unclassified, or category ids."
    )
    cwes: list[str | int] | None = Field(None, description="Any of these, such as CWE-79.")
    verdicts: list[Literal["confirm", "reject", "none"]] | None = Field(
        None, description="A person's calls."
    )
    min_probability: Probability | None = Field(None, description="Label again at this cutoff.")
    unannounced: bool = Field(False, description="Only fixes with no advisory known.")
    order: Literal["history", "security"] = Field(
        "history", description="Newest first, or likeliest security fix first."
    )
    limit: PageSize = 20
    offset: Offset = 0


class CommitArguments(Arguments):
    sha: str = Field(min_length=1, description="A commit's id, a prefix of it, or a tag.")
    scan: ScanId = "latest"
    source: str | None = Field(None, description="Its repository, if the scan does not hold it.")
    diff_chars: int = Field(6000, ge=0, le=100_000, description="How much of the diff to return.")
    diff_offset: int = Field(0, ge=0, description="From next_diff_offset, to read on.")


async def _scan(args: ScanArguments, call: Call) -> Json:
    def work(step: Step) -> Json:
        from commit_miner.mcp.scans import run_scan

        options = args.model_dump(exclude={"source"}, exclude_none=True)
        return run_scan(call.roots.source(args.source), options, call, step)

    return await call.in_thread(work)


async def _scans(args: ListArguments, call: Call) -> Json:
    from commit_miner.mcp.scans import list_page

    return await call.in_thread(lambda _: list_page(call, args.offset, args.limit))


async def _query(args: QueryArguments, call: Call) -> Json:
    from commit_miner.mcp.scans import query_page
    from commit_miner.review.filters import Filters

    cwes = list(map(str, args.cwes or ()))
    filters = Filters(
        args.only or (), cwes, args.min_probability, args.verdicts or (), args.unannounced
    )
    ranked = args.order == "security"
    return await call.in_thread(
        lambda _: query_page(call, args.scan, filters, args.offset, args.limit, ranked=ranked)
    )


async def _commit(args: CommitArguments, call: Call) -> Json:
    from commit_miner.mcp.scans import one_commit

    return await call.in_thread(
        lambda _: one_commit(
            call, args.scan, args.source, args.sha, args.diff_offset, args.diff_chars
        )
    )


_NEXT = {"next_offset": INTEGER}

TOOLS = (
    Tool(
        "history_scan",
        "Scan Git history",
        "Say what each commit is (security fix with its CWE, bug fix, or another change) and save"
        " the scan. Returns totals and the likeliest security fixes; read more with history_query."
        " It takes the newest 250 commits unless a range, dates, all or new is given. Repeating a"
        " stopped scan reuses what was done. Use history_scans first to find an earlier one.",
        ScanArguments,
        _scan,
        record(scan=STRING, status=STRING, types=OBJECT, security_fixes=array(OBJECT)),
    ),
    Tool(
        "history_scans",
        "List saved scans",
        "List saved scans of repositories inside the file roots and of https URLs, newest first."
        " Use it to find an id for history_query; history_scan makes a new one.",
        ListArguments,
        _scans,
        record(_NEXT, scans=array(OBJECT), total=INTEGER),
        read_only=True,
        open_world=False,
    ),
    Tool(
        "history_query",
        "Query a saved scan",
        "List a saved scan's commits, one short row each. Every filter given must match, and any"
        " filter hides commits that were not reviewed (counted in unreviewed). Use history_commit"
        " for one commit's scores and diff.",
        QueryArguments,
        _query,
        record(_NEXT, scan=STRING, commits=array(OBJECT), total=INTEGER, unreviewed=INTEGER),
        read_only=True,
        open_world=False,
    ),
    Tool(
        "history_commit",
        "Read one commit's review",
        "Read one commit, scanned or not: message, scores, files and a page of its diff, with"
        " credentials masked. Use it to verify a row from history_query before reporting it.",
        CommitArguments,
        _commit,
        record(
            {"diff": STRING, "next_diff_offset": INTEGER}, sha=STRING, type=STRING, message=STRING
        ),
        read_only=True,
        open_world=False,
    ),
)
