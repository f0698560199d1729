"""An inverted index from lines to the files that hold them, at eight bytes a line."""

from array import array
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import TYPE_CHECKING

from commit_miner.history.presence.text import search_keys

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_BLOB_BITS = 24
_LOW = (1 << _BLOB_BITS) - 1
_BOILERPLATE = 1000


class LineIndex:
    """Each entry is a line's hash with its low bits replaced by the number of a blob."""

    def __init__(self) -> None:
        self._seen: set[str] = set()
        self.unread: set[str] = set()
        """The blobs that were too large or not to be had."""
        self._blobs: list[str] = []
        self._sorted: list[NDArray[np.int64]] = []

    def add(
        self, blobs: Iterable[str], read: Callable[[list[str]], Iterator[tuple[str, bytes]]]
    ) -> None:
        """Index those of the blobs that are new."""
        import numpy as np

        new = [blob for blob in blobs if blob not in self._seen]
        self._seen.update(new)
        hashes, sizes, first = array("q"), [], len(self._blobs)
        for blob, content in read(new):
            keys = () if b"\0" in content[:8000] else search_keys(content)
            hashes.extend(map(hash, keys))
            sizes.append(len(keys))
            self._blobs.append(blob)
        self.unread.update(set(new).difference(self._blobs[first:]))
        if not hashes:
            return
        entries = np.frombuffer(hashes, np.int64)
        entries &= ~_LOW
        entries |= np.repeat(np.arange(first, len(self._blobs), dtype=np.int32), sizes)
        # Merging parts of like size keeps them few, however many trees are added.
        while self._sorted and len(self._sorted[-1]) < 2 * len(entries):
            entries = np.concatenate([self._sorted.pop(), entries])
        entries.sort()
        self._sorted.append(entries)

    def holders(self, keys: Collection[bytes]) -> Iterator[tuple[str, int]]:
        """Each blob with how many of the keys it holds. Boilerplate lines are passed over."""
        import numpy as np

        wanted = np.fromiter(map(hash, keys), np.int64, len(keys)) & ~_LOW
        found = []
        for entries in self._sorted:
            starts, ends = entries.searchsorted(wanted), entries.searchsorted(wanted | _LOW)
            spans = zip(starts.tolist(), ends.tolist(), strict=True)
            found += [entries[start:end] for start, end in spans if 0 < end - start <= _BOILERPLATE]
        if not found:
            return iter(())
        numbers, counts = np.unique(np.concatenate(found) & _LOW, return_counts=True)
        return zip(map(self._blobs.__getitem__, numbers.tolist()), counts.tolist(), strict=True)
