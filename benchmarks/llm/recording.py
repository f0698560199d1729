"""A strong model's answers to real requests, and the files through which it gives them.

`FOLDER/todo/NAME.txt` holds a system prompt and numbered user messages, shuffled, with no label or
score in view. `FOLDER/done/NAME.txt` has a line for each: `NUMBER {reply}`.
"""

import json
import random
import re
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

_ANSWERS = Path(__file__).with_name("answers")
_BATCH_CHARACTERS = 89_000
_LINE = re.compile(r"^(\d+) +(\{.*\})\s*$", re.MULTILINE)


class Recording:
    """Answers by a key that outlives changes to the request, such as a commit's id."""

    def __init__(self, name: str, folder: Path | None) -> None:
        self._name, self._folder, self._path = name, folder, _ANSWERS / f"{name}.json"
        self.answers = json.loads(self._path.read_text()) if self._path.exists() else {}
        self.wanted: dict[str, tuple[Mapping[str, Any], object]] = {}
        """By key, the body of each request that has no answer, and what `collect` needs for it."""

    def collect(self, condense: Callable[[dict[str, Any], Any], object]) -> None:
        """Add what `condense(reply, context)` keeps of each reply in the folder."""
        for done in self._folder.glob(f"done/{self._name}-*.txt") if self._folder else ():
            keys = json.loads((done.parents[1] / "keys" / f"{done.stem}.json").read_text())
            for number, reply in _LINE.findall(done.read_text()):
                try:
                    key, context = keys[int(number) - 1]
                    self.answers[key] = condense(json.loads(reply), context)
                except (ValueError, LookupError) as fault:
                    print(f"{done.name}, answer {number}: {fault!r}")
        rows = (f"{json.dumps(k)}:{json.dumps(v)}" for k, v in sorted(self.answers.items()))
        self._path.write_text("{\n" + ",\n".join(rows) + "\n}\n")

    def queue(self) -> None:
        """Write out the wanted requests, but for those that are waiting there already."""
        waiting = {
            key
            for path in (self._folder.glob(f"keys/{self._name}-*.json") if self._folder else ())
            if not (path.parents[1] / "done" / f"{path.stem}.txt").exists()
            for key, _ in json.loads(path.read_text())
        }
        keys = sorted(self.wanted.keys() - waiting)
        print(f"{self._name}: {len(self.wanted):,} requests have no answer")
        if not (self._folder and keys):
            return
        random.Random(0).shuffle(keys)
        bodies = (body for body, _ in self.wanted.values())
        head = _head(max(bodies, key=lambda body: len(str(body["response_format"]))))
        texts, batches = [head], [list[object]()]
        for key in keys:
            body, context = self.wanted[key]
            message = body["messages"][1]["content"]
            if len(texts[-1]) + len(message) > _BATCH_CHARACTERS:
                texts.append(head)
                batches.append([])
            batches[-1].append([key, context])
            texts[-1] += f"\n\n### {len(batches[-1])}\n{message}"
        started = time.strftime("%H%M%S")
        for number, (text, batch) in enumerate(zip(texts, batches, strict=True)):
            name = f"{self._name}-{started}-{number:03}"
            _publish(self._folder / "keys" / f"{name}.json", json.dumps(batch))
            _publish(self._folder / "todo" / f"{name}.txt", text + "\n")


def kept(folder: Path | None, name: str, compute) -> dict:
    """What is slow to compute, saved in the folder."""
    if folder is None:
        return compute()
    if not (path := folder / f"{name}.json").exists():
        path.write_text(json.dumps(compute()))
    return json.loads(path.read_text())


def _head(body: Mapping[str, Any]) -> str:
    schema = json.dumps(body["response_format"]["json_schema"]["schema"]["properties"])
    return (
        f"SYSTEM PROMPT\n{body['messages'][0]['content']}\n\nFIELDS OF THE REPLY\n{schema}\n\n"
        "Each user message below starts at a line of `###` and a bare number. Answer each on its "
        "own, with one line: its number, a space, and the JSON object."
    )


def _publish(path: Path, text: str) -> None:
    """A reader never sees half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.parents[1] / "draft"
    draft.write_text(text.replace("\0", ""), encoding="utf-8")
    draft.replace(path)
