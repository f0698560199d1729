"""A strong model's answers to real requests, and the files through which it gives them.

`FOLDER/todo/NAME.txt` holds a system prompt and numbered user messages, shuffled, with no label or
score in view. `FOLDER/done/NAME.txt` has a line for each: `NUMBER {reply}`.
"""

import json
import random
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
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
        by_prompt = defaultdict[str, list[str]](list)
        for key in keys:
            by_prompt[self.wanted[key][0]["messages"][0]["content"]].append(key)
        batches = (batch for own in by_prompt.values() for batch in self._batches(own))
        started = time.strftime("%H%M%S")
        for number, (text, batch) in enumerate(batches):
            name = f"{self._name}-{started}-{number:03}"
            _publish(self._folder / "keys" / f"{name}.json", json.dumps(batch))
            _publish(self._folder / "todo" / f"{name}.txt", text + "\n")

    def _batches(self, keys: list[str]) -> Iterator[tuple[str, list]]:
        """Of requests that share a system prompt."""
        bodies = (self.wanted[key][0] for key in keys)
        head = _head(max(bodies, key=lambda body: len(str(body["response_format"]))))
        text, batch = head, list[object]()
        for key in keys:
            body, context = self.wanted[key]
            message = body["messages"][1]["content"]
            if batch and len(text) + len(message) > _BATCH_CHARACTERS:
                yield text, batch
                text, batch = head, []
            batch.append([key, context])
            text += f"\n\n### {len(batch)}\n{message}"
        yield text, batch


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
