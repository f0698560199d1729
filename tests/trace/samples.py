"""Small programs to commit, fix and backport."""


def function(name, *lines):
    body = "".join(f"    {line}\n" for line in lines)
    return f"int {name}(struct request *request)\n{{\n{body}}}\n\n"


def reader(name, guard=None, copy="memcpy"):
    """A function with an overflow, unless it has a `guard`."""
    return function(
        f"read_{name}",
        f"char {name}_buffer[64];",
        f"size_t {name}_length = request->{name}_size;",
        f'trace_event("reading {name}");',
        *(
            [f"if ({name}_length > {guard})", f'    return refuse("{name} is too long");']
            * bool(guard)
        ),
        f"{copy}({name}_buffer, request->{name}, {name}_length);",
        f"normalise_{name}({name}_buffer);",
        f"return dispatch_{name}({name}_buffer);",
    )


def filler(name):
    return function(f"count_{name}", *(f"total_{name} += step_{name}({n});" for n in range(8)))


def parser(header=None, cookie=None, before=""):
    return before + reader("header", header) + filler("bytes") + reader("cookie", cookie)


def start_branch(repo, name, at):
    repo.git("branch", name, at)
    repo.tips[name] = at
