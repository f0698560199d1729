"""The positive examples of gitleaks' rules, read from a checkout of its Go source.

They are Go expressions that join strings and draw random ones from patterns. Those are close
enough to Python to be parsed as such, and are interpreted here. Nothing in the checkout is run.
"""

import ast
import random
import re
import tomllib
import warnings
from re import _parser as patterns

STRING = r'"(?:\\.|[^"\\\n])*"|`[^`]*`'
PRINTABLE = [chr(code) for code in range(33, 127)]

chance = random.Random(0)


def examples(checkout):
    """Yield each rule's id, an example, and the secret that the rule itself finds there."""
    folder = checkout / "cmd/generate/config"
    rules = tomllib.loads((checkout / "config/gitleaks.toml").read_text(encoding="utf-8"))["rules"]
    by_id, functions = {rule["id"]: rule for rule in rules}, helpers(folder / "utils")
    for file in sorted(folder.glob("rules/*.go")):
        for body in file.read_text(encoding="utf-8").split("\nfunc "):
            named = re.search(r'RuleID:\s*"(.+?)"', body)
            if named and "regex" in (rule := by_id.get(named[1], {})):
                for text in positives(body, functions):
                    if found := as_python(rule["regex"]).search(text):
                        group = rule.get("secretGroup") or found.lastindex or 0
                        yield rule["id"], text, random_part(found[group] or found[0])


def random_part(secret):
    """A rule may match a key's markers or a webhook's host too, which are no secret."""
    secret = re.sub(r"-----[A-Z ]+-*|^(https?://)?[a-z.]+\.com/\w+/", "", secret)
    return max(secret.split() or [secret], key=len)


def helpers(folder):
    source = (folder / "patterns.go").read_text(encoding="utf-8")
    functions = {
        name: lambda *size, form=form: form % size
        for name, form in re.findall(r"func (\w+)\(.*\n.*`(.+)`", source)
    }
    source = (folder / "generate.go").read_text(encoding="utf-8")
    forms = [literal(form) for form in re.findall(rf'(?m)^\t\t"[^"]+": +({STRING}),', source)]
    return functions | {
        "GenerateSampleSecrets": lambda name, secret: [
            form.replace("{i}", name).replace("{I}", name.upper()).replace("{s}", secret)
            for form in forms
        ],
        "GenerateSampleSecret": lambda name, secret: f'{name}_api_token = "{secret}"',
        "NewSecret": lambda pattern: draw(patterns.parse(as_python(pattern).pattern)),
        "Sprintf": lambda form, *values: form % values,
        "append": lambda old, *new: old + [text for part in new for text in listed(part)],
        "strings": lambda *texts: list(texts),
    }


def positives(body, functions):
    """The last value of `tps`, leaving out any statement that is not understood."""
    code = re.sub(rf"({STRING})|//.*", lambda m: repr(literal(m[1])) if m[1] else "", body)
    known = {"tps": []}
    for name, source in re.findall(r"(?ms)^\t(\w+) :?= (.*?)(?=^\t\w|^\})", code):
        source = re.sub(r"(?s)\[\]string\{(.*)\}", r"strings(\1)", source)
        source = source.replace("map[string]string", "").replace(")...", ")")
        try:
            known[name] = value_of(ast.parse(f"({source})", mode="eval").body, known, functions)
        except (SyntaxError, KeyError, TypeError):
            if name == "tps":
                print(f"not understood: {source[:60]!r}")
    return known["tps"]


def value_of(node, known, functions):
    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name):
            return known[name]
        case ast.BinOp(left, ast.Add(), right):
            return value_of(left, known, functions) + value_of(right, known, functions)
        case ast.Dict(_, values):
            return [value_of(value, known, functions) for value in values]
        case ast.Call(ast.Attribute(_, name) | ast.Name(name), arguments):
            return functions[name](*(value_of(one, known, functions) for one in arguments))
    raise KeyError(node)


def listed(value):
    return value if isinstance(value, list) else [value]


def literal(source):
    return source[1:-1] if source.startswith("`") else ast.literal_eval(source)


def as_python(pattern):
    """Go allows a flag in mid-pattern, and names some classes otherwise."""
    flag = re.IGNORECASE if "(?i)" in pattern else 0
    pattern = pattern.replace("(?i)", "").replace("[:alnum:]", "a-zA-Z0-9").replace(r"\z", r"\Z")
    with warnings.catch_warnings(action="ignore"):
        return re.compile(pattern, flag)


def draw(parsed):
    """A random string that a parsed pattern matches."""
    text = ""
    for kind, detail in parsed:
        if kind is patterns.MAX_REPEAT:
            least, most, part = detail
            text += "".join(draw(part) for _ in range(chance.randint(least, min(most, least + 20))))
        elif kind is patterns.SUBPATTERN:
            text += draw(detail[-1])
        elif kind is patterns.BRANCH:
            text += draw(chance.choice(detail[1]))
        elif kind is not patterns.AT:
            one = re._compiler.compile(patterns.SubPattern(parsed.state, [(kind, detail)]))
            text += chance.choice(list(filter(one.match, PRINTABLE)) or [" "])
    return text
