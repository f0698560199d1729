"""The `history_origin` tool. The library is imported by the first call that needs it."""

from pydantic import Field

from commit_miner.mcp.history import SpendingArguments
from commit_miner.mcp.schema import OBJECT, array, record
from commit_miner.mcp.tool import Call, Json, Step, Tool
from commit_miner.mcp.trace import SourceName

_TAGS = 200


class OriginArguments(SpendingArguments):
    source: SourceName = "."
    fixes: list[str] = Field(min_length=1, max_length=20, description="The fixing commits.")
    osv: bool = Field(False, description="Also return a draft OSV record.")


async def _origin(args: OriginArguments, call: Call) -> Json:
    def work(step: Step) -> Json:
        from commit_miner.report.origin import origin_record
        from commit_miner.trace.origin.osv import draft_record
        from commit_miner.trace.origin.run import trace_origin

        source = call.roots.source(args.source)
        origins = trace_origin(
            source,
            args.fixes,
            data_dir=call.data_dir,
            on_progress=step,
            llm=args.llm,
            max_cost=args.max_cost,
        )
        rows = [
            origin_record(origin)
            | {"affected": origin.affected[-_TAGS:], "affected_total": len(origin.affected)}
            | {"fixed": origin.fixed[:5], "fixed_total": len(origin.fixed)}
            for origin in origins
        ]
        return {"origins": rows, **({"osv": draft_record(origins)} if args.osv else {})}

    return await call.in_thread(work)


TOOL = Tool(
    "history_origin",
    "Trace a fix to its origin",
    "For each fix, rank the commits that may have brought the flaw in, and list the releases"
    f" that have the flaw (the newest {_TAGS}). Only those in introduced_by are likely enough to"
    " report. If known is false, the affected releases are unknown, not none.",
    OriginArguments,
    _origin,
    record({"osv": OBJECT}, origins=array(OBJECT)),
)
