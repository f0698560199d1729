"""Random programs that know whether they are flawed, and the ways in which code drifts."""

from dataclasses import dataclass, field

WORDS = """header cookie chunk frame token entry field record packet label route query stream block
option member section window channel session""".split()  # noqa: SIM905
VERBS = "trace count note touch audit stamp track mark".split()  # noqa: SIM905
LANGUAGES = {
    ".c": ("int {}(struct request *request)\n{{\n", "}\n\n", ";", "if ({})\n\t{}"),
    ".js": ("function {}(request) {{\n", "}\n\n", ";", "if ({}) {{\n\t{}\n}}"),
    ".py": ("def {}(request):\n", "\n\n", "", "if {}:\n\t{}"),
}
FLAWS = ("no check", "wrong call", "extra call", "late check", "off by one")


@dataclass
class Function:
    """Statements around one place that has a flaw until it `is_fixed`."""

    name: str
    flaw: str
    above: list[str]
    below: list[str]
    is_fixed: bool = False
    size: str = "length"
    is_wrapped: bool = False
    origin: str = ""
    """Its name when it was first written, which copies of it keep."""

    def text(self, suffix):
        start, end, stop, condition = LANGUAGES[suffix]
        limit = ">=" if self.is_fixed and self.flaw == "off by one" else ">"
        check = condition.format(f"{self.size} {limit} BUFFER_LIMIT", f"return TOO_LONG{stop}")
        call = "copy_bounded" if self.is_fixed and self.flaw == "wrong call" else "copy_bytes"
        comma = ",\n\t\t" if self.is_wrapped else ", "
        copy = f"{call}(buffer, request.data{comma}{self.size}){stop}"
        flawed, fixed = {
            "no check": ([copy], [check, copy]),
            "wrong call": ([copy], [copy]),
            "extra call": ([f"release_early(buffer){stop}", copy], [copy]),
            "late check": ([copy, check], [check, copy]),
            "off by one": ([check, copy], [check, copy]),
        }[self.flaw]
        above, below = ([line + stop for line in side] for side in (self.above, self.below))
        lines = [f"{self.size} = size_of(request){stop}", *above]
        lines += [*(fixed if self.is_fixed else flawed), *below, f"return finish(buffer){stop}"]
        body = "".join(f"\t{row}\n" for line in lines for row in line.split("\n"))
        return start.format(self.name) + body + end


@dataclass
class Program:
    suffix: str
    files: dict[str, list[Function]] = field(default_factory=dict)
    indent: str = "    "
    newline: str = "\n"

    def functions(self, *origins):
        every = (function for functions in self.files.values() for function in functions)
        return [function for function in every if not origins or function.origin in origins]

    def render(self):
        texts = {path: "".join(f.text(self.suffix) for f in fs) for path, fs in self.files.items()}
        return {
            path + self.suffix: text.replace("\t", self.indent).replace("\n", self.newline)
            for path, text in texts.items()
            if text
        }

    def take(self, function):
        for functions in self.files.values():
            functions[:] = [other for other in functions if other is not function]


def statement(rng):
    return f"{rng.choice(VERBS)}_{rng.choice(WORDS)}(request, {rng.randrange(100)})"


def new_program(rng):
    """Some functions are twins of another, with the same lines around the flaw."""
    program = Program(rng.choice(list(LANGUAGES)))
    for number, word in enumerate(rng.sample(WORDS, rng.randint(4, 9))):
        sides = [[statement(rng) for _ in range(rng.randint(1, 5))] for _ in range(2)]
        function = Function(f"read_{word}", rng.choice(FLAWS), *sides, origin=word)
        if number and rng.random() < 0.25:
            twin = rng.choice(program.functions())
            function.flaw, function.above, function.below = twin.flaw, [*twin.above], [*twin.below]
        function.is_fixed = number > 1 and rng.random() < 0.4
        program.files.setdefault(f"src/{rng.choice('abc')}", []).append(function)
    return program


def drift(rng, program, function):
    """Change the code around a flaw, or move it, and say how. The flaw stays as it is."""
    kinds = ["edit", "insert", "delete"] * 2 + ["rename", "wrap", "reformat", "name"]
    kind = rng.choice([*kinds, "move", "move", "fold", "rename file"])
    side, at = rng.choice([(function.above, -1), (function.below, 0)])
    home = next(p for p, fs in program.files.items() if any(f is function for f in fs))
    elsewhere = rng.choice([*program.files, f"lib/{rng.choice(WORDS)}"])
    if kind == "edit" and side:
        side[at] = statement(rng)
    elif kind == "insert":
        where = len(side) if at else 0
        side[where:where] = [statement(rng) for _ in range(rng.randint(1, 3))]
    elif kind == "delete" and side:
        del side[at]
    elif kind == "rename":
        function.size = rng.choice(["size", "count", "total"])
    elif kind == "wrap":
        function.is_wrapped = not function.is_wrapped
    elif kind == "reformat":
        program.indent, program.newline = rng.choice([("  ", "\n"), ("\t", "\n"), ("    ", "\r\n")])
    elif kind == "name":
        function.name = f"parse_{function.origin}_{rng.randrange(100)}"
    elif kind == "move":
        program.take(function)
        functions = program.files.setdefault(elsewhere, [])
        functions.insert(rng.randint(0, len(functions)), function)
    elif kind in ("fold", "rename file"):
        moved = program.files.pop(home)
        program.files.setdefault(elsewhere if kind == "fold" else f"{home}_new", []).extend(moved)
    return kind
