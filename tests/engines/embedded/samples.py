from commit_miner.history import Commit, FileChange, role_of


def file(path, *lines, function=""):
    """A file with one hunk; each line starts with its sign."""
    patch = "".join(f"{line}\n" for line in (f"@@ -1,3 +1,3 @@ {function}", *lines)).encode()
    added, removed = patch.count(b"\n+"), patch.count(b"\n-")
    return FileChange(path, role_of(path), added=added, removed=removed, patch=patch)


def commit(message, *files):
    return Commit("0" * 40, ("1" * 40,), message=message, files=files)


GUARD = file(
    "src/parser.c",
    "   len = read_u16(packet);",
    "+  if (len > packet->size - offset)",
    "+    return ERROR_INVALID_LENGTH;",
    "   memcpy(buffer, packet->data + offset, len);",
    function="static int parse_header(struct packet *packet)",
)
ESCAPE = file(
    "views/profile.php",
    "-<h1><?php echo $_GET['name']; ?></h1>",
    "+<h1><?php echo htmlspecialchars($_GET['name'], ENT_QUOTES); ?></h1>",
)
COLOUR = file("web/theme.css", " .button {", "-  color: red;", "+  color: blue;", " }")
