"""The `history_audit` tool. The library is imported by the first call that needs it."""

from pathlib import Path

from pydantic import Field

from commit_miner.mcp.history import EngineArguments, Offset, PageSize
from commit_miner.mcp.schema import INTEGER, OBJECT, STRING, array, record
from commit_miner.mcp.tool import Call, Json, Step, Tool


class AuditArguments(EngineArguments):
    targets: list[str] = Field(
        ["."], min_length=1, description="Lockfiles, SBOMs, folders, or pkg: URLs with versions."
    )
    advisories: str | None = Field(
        None, description="A folder of OSV records, in place of osv.dev."
    )
    unannounced: bool = False
    fixes: int = Field(3, ge=0, le=200, description="How many of each package's fixes to list.")
    limit: PageSize = 10
    offset: Offset = 0


async def _audit(args: AuditArguments, call: Call) -> Json:
    def work(step: Step) -> Json:
        from commit_miner.audit.manifests.reading import MOST_CHARACTERS
        from commit_miner.audit.packages import Package
        from commit_miner.audit.results import audited_packages
        from commit_miner.audit.start import audit_packages
        from commit_miner.audit.targets import is_purl
        from commit_miner.mcp.scans import page_of, without_blanks
        from commit_miner.report.audit import wording
        from commit_miner.review.filters import Filters

        def allowed(target: str) -> str:
            if not is_purl(target):
                return str(call.roots.path(target))
            if upstream := Package.from_purl(target, is_trusted=True).upstream:
                call.roots.source(upstream.url)
            return target

        def read(path: Path) -> str:
            return call.roots.read(str(path), MOST_CHARACTERS)

        with audit_packages(
            list(map(allowed, args.targets)),
            advisories=args.advisories and str(call.roots.path(args.advisories)),
            data_dir=call.data_dir,
            read=read,
            **args.model_dump(include={"engine", "llm", "max_cost"}),
        ) as audit:
            for _ in audit.batches():
                step(audit.done, audit.total, audit.activity or "commits reviewed")
            results = audited_packages(audit.saved(), Filters(unannounced=args.unannounced))
        notable = (result for result in results if result.has_findings or result.reason)
        shown, paging = page_of(notable, args.offset, args.limit)
        rows = list(map(wording.package_record, shown))
        for row, result in zip(rows, shown, strict=True):
            row["finding"] = wording.finding(result)
            row["fixes"] = list(map(without_blanks, row["fixes"][: args.fixes]))
        return {
            "scan": audit.id,
            "summary": " ".join(wording.totals(results)),
            "packages": list(map(without_blanks, rows)),
            "cost": audit.usage.usd,
            **paging,
        }

    return await call.in_thread(work)


TOOL = Tool(
    "history_audit",
    "Audit dependencies",
    "List the security fixes that pinned dependencies lack, announced or not, worst package first,"
    " with the smallest upgrade. It asks registries and osv.dev, and clones each repository, so a"
    " first call is slow. An unchecked package is not clean. history_commit shows a fix.",
    AuditArguments,
    _audit,
    record({"next_offset": INTEGER}, scan=STRING, summary=STRING, packages=array(OBJECT)),
)
