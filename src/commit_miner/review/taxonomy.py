"""Every category that a commit can be given. Questions, filters and docs derive from this."""

from typing import Literal, NamedTuple

Group = Literal["general", "security", "bug", "change"]


class Category(NamedTuple):
    id: str
    group: Group
    label: str
    """For a change category, also the Type that it gives."""
    meaning: str

    @property
    def cwe(self) -> str | None:
        return f"CWE-{self.id.removeprefix('cwe_')}" if self.id.startswith("cwe_") else None


def _group(group: Group, *rows: tuple[str, str, str]) -> tuple[Category, ...]:
    return tuple(Category(id_, group, label, meaning) for id_, label, meaning in rows)


GENERAL = _group(
    "general",
    ("security_fix", "Security fix", "closes a security weakness that existed before"),
    ("bug_fix", "Bug fix", "repairs a defect that existed before"),
    ("behavior_change", "Behaviour change", "changes what the program does when it runs"),
    ("insufficient_context", "Needs context", "shows too little to tell what it is"),
)

COMMON_CWES = _group(
    "security",
    ("cwe_79", "Cross-site scripting", "untrusted text runs as script in a page"),
    ("cwe_89", "SQL injection", "untrusted text alters a database query"),
    ("cwe_78", "OS command injection", "untrusted text alters a shell command"),
    ("cwe_22", "Path traversal", "a path escapes its directory"),
    ("cwe_287", "Improper authentication", "identity is badly checked"),
    ("cwe_862", "Missing authorization", "an action has no permission check"),
    ("cwe_200", "Information exposure", "private data reaches the wrong party"),
    ("cwe_416", "Use after free", "freed memory is used again"),
    ("cwe_787", "Out-of-bounds write", "a write goes past a buffer"),
    ("cwe_125", "Out-of-bounds read", "a read goes past a buffer"),
    ("cwe_362", "Race condition", "timing between operations can be exploited"),
    ("cwe_400", "Resource exhaustion", "input can use unbounded time or memory"),
    ("cwe_918", "Server-side request forgery", "the server requests an attacker's URL"),
    ("cwe_352", "Cross-site request forgery", "another site can act as the user"),
    ("cwe_502", "Unsafe deserialization", "hostile serialized data is loaded"),
    ("cwe_327", "Weak cryptography", "a broken cipher or hash is relied on"),
)

WIDER_CWES = _group(
    "security",
    ("cwe_20", "Improper input validation", "malformed input is trusted"),
    ("cwe_59", "Link following", "a symbolic link redirects file access"),
    ("cwe_74", "Injection", "untrusted text alters a header, log or other syntax"),
    ("cwe_77", "Command injection", "untrusted text alters a command or its arguments"),
    ("cwe_94", "Code injection", "untrusted text is evaluated as code"),
    ("cwe_119", "Memory bounds violation", "memory outside a buffer is touched"),
    ("cwe_120", "Unchecked buffer copy", "data is copied without checking its size"),
    ("cwe_190", "Integer overflow", "arithmetic wraps around"),
    ("cwe_269", "Improper privilege management", "a user gains or keeps too many rights"),
    ("cwe_284", "Improper access control", "a resource is open to the wrong party"),
    ("cwe_295", "Improper certificate validation", "a bad certificate is accepted"),
    ("cwe_306", "Missing authentication", "a critical function needs no login"),
    ("cwe_347", "Unverified signature", "a forged signature is accepted"),
    ("cwe_369", "Divide by zero", "input makes a divisor zero"),
    ("cwe_401", "Memory leak", "input makes memory stay allocated"),
    ("cwe_415", "Double free", "memory is freed twice"),
    ("cwe_434", "Unrestricted upload", "a dangerous kind of file can be uploaded"),
    ("cwe_444", "HTTP request smuggling", "two parsers frame a request differently"),
    ("cwe_476", "NULL pointer dereference", "input leads to the use of a null pointer"),
    ("cwe_532", "Secrets in logs", "private data is written to a log"),
    ("cwe_601", "Open redirect", "users can be sent to an attacker's site"),
    ("cwe_611", "XML external entities", "an XML document can load outside resources"),
    ("cwe_674", "Uncontrolled recursion", "nested input exhausts the stack"),
    ("cwe_770", "Unlimited allocation", "a resource is handed out with no cap"),
    ("cwe_835", "Infinite loop", "input keeps a loop from ending"),
    ("cwe_863", "Incorrect authorization", "a permission check decides wrongly"),
    ("cwe_1321", "Prototype pollution", "input changes an object's prototype"),
    ("cwe_1333", "Regular expression denial of service", "a pattern backtracks without bound"),
)

CWES = COMMON_CWES + WIDER_CWES

OTHER_SECURITY = Category(
    "other_security", "security", "Other security", "a weakness that no listed CWE describes"
)

BUG_KINDS = _group(
    "bug",
    ("logic", "Logic", "a wrong condition, branch or state"),
    ("boundary", "Boundary", "a wrong limit, index or calculation"),
    ("resource", "Resource", "a leak or a wrong lifetime"),
    ("concurrency", "Concurrency", "a race or a deadlock"),
    ("error_handling", "Error handling", "a failure that is missed or mishandled"),
    ("compatibility", "Compatibility bug", "breakage on some platform or version"),
    ("data_integrity", "Data integrity", "data that is misread or stored wrongly"),
    ("performance", "Performance bug", "accidental slowness"),
    ("ui_behavior", "UI behaviour", "an interface that misbehaves"),
    ("other_bug", "Other bug", "a defect of no listed kind"),
)

CHANGES = _group(
    "change",
    ("change_performance", "Performance", "makes working code faster or leaner"),
    ("change_feature", "Feature", "adds a capability"),
    ("change_refactor", "Refactor", "restructures code and keeps its behaviour"),
    ("change_hardening", "Hardening", "adds a precaution against attack"),
    ("change_dependency", "Dependency", "changes library versions or adapts to them"),
    ("change_observability", "Observability", "changes logs, metrics or traces"),
    ("change_compatibility", "Compatibility", "supports a new platform or version"),
    ("change_build", "Build", "changes how the project is built or shipped"),
    ("change_resilience", "Reliability", "copes better with failures"),
    ("change_cleanup", "Cleanup", "tidies code or removes dead code"),
    ("change_api", "API change", "alters a public interface"),
    ("change_ux", "UX", "makes the product nicer to use"),
    ("change_docs", "Documentation", "changes documentation"),
    ("change_tests", "Tests", "adds or changes tests"),
)

CATEGORIES = {
    category.id: category for category in (*GENERAL, *CWES, OTHER_SECURITY, *BUG_KINDS, *CHANGES)
}

SECURITY_IDS = frozenset({"security_fix", OTHER_SECURITY.id, *(cwe.id for cwe in CWES)})
BUG_IDS = frozenset({"bug_fix", *(kind.id for kind in BUG_KINDS)})
CHANGE_IDS = frozenset(change.id for change in CHANGES)
