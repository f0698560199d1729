"""CycloneDX and SPDX, in JSON."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from packageurl import PackageURL

from commit_miner.advisories.formats.fields import text, texts, values
from commit_miner.audit.manifests.fields import name_of
from commit_miner.audit.packages import Package, Upstream
from commit_miner.errors import MinerError

_NOT_CODE = ("file", "data", "device", "operating-system", "cryptographic-asset")


def read_cyclonedx(parent: object) -> Iterator[Package]:
    for component in values(parent, "components"):
        if text(component, "type") not in _NOT_CODE:
            references = list(values(component, "externalReferences"))
            vcs = texts([one for one in references if text(one, "type").lower() == "vcs"], "url")
            purl, version = text(component, "purl"), text(component, "version")
            yield _package(component, purl, version, vcs, texts(references, "url"))
        yield from read_cyclonedx(component)


def read_spdx(document: object) -> Iterator[Package]:
    relationships = list(values(document, "relationships"))
    describing = [one for one in relationships if text(one, "relationshipType") == "DESCRIBES"]
    described = {*texts(document, "documentDescribes"), *texts(describing, "relatedSpdxElement")}
    related = {text(one, "spdxElementId") for one in relationships}
    for entry in values(document, "packages"):
        references = values(entry, "externalRefs")
        purls = [one for one in references if text(one, "referenceType") == "purl"]
        purl, id_ = text(purls, "referenceLocator"), text(entry, "SPDXID")
        # The project itself is described, and contains or depends on the rest.
        if id_ not in described or id_ not in related:
            version, pages = (
                text(entry, "versionInfo"),
                texts(entry, "downloadLocation", "homepage"),
            )
            yield _package(entry, purl, version, _repositories(pages), pages)
    for entry in values(document, "@graph"):
        if text(entry, "type") == "software_Package":
            pages = texts(entry, "software_downloadLocation", "software_homePage")
            purl, version = (
                text(entry, "software_packageUrl"),
                text(entry, "software_packageVersion"),
            )
            yield _package(entry, purl, version, _repositories(pages), pages)


def _repositories(pages: Iterable[str]) -> list[str]:
    return [page for page in pages if page.startswith("git") or page.endswith(".git")]


def _package(
    entry: object, purl: str, version: str, repositories: Iterable[str], pages: Iterable[str]
) -> Package:
    try:
        package = Package.from_purl(purl) if purl else Package("generic", name_of(entry))
    except MinerError as error:
        return Package("generic", name_of(entry), version or None, problem=f"{error}.")
    found = [
        package.upstream,
        *map(Upstream.untrusted, repositories),
        *(Upstream.untrusted(page, is_repository=False) for page in pages),
    ]
    upstream = next(filter(None, found), None)
    if upstream and purl and not upstream.folder:
        upstream = upstream._replace(folder=PackageURL.from_string(purl).subpath or "")
    stated = version if version != "NOASSERTION" else ""
    return replace(package, version=package.version or stated or None, upstream=upstream)
