"""Settings for processes, which change no result."""

import gc
import os

MAX_WORKERS = 64
"""The most calls to Jev at once."""

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
"""NumPy's own threads would spin on cores that other processes need."""

KEEP_MEMORY = {
    "MALLOC_TRIM_THRESHOLD_": str(16 << 20),
    "MALLOC_MMAP_THRESHOLD_": str(8 << 20),
    "MALLOC_TOP_PAD_": str(2 << 20),
}
"""With glibc, a sixth of the time otherwise goes on returning memory and asking for it again."""

NO_PROMPT = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS_REQUIRE": "never",
}
"""For Git, where nobody could answer. Stored credentials still work."""


def collect_seldom() -> None:
    gc.set_threshold(100_000)  # Records hold no cycles, so frequent collection only costs time.


def cores(most: int | None = None) -> int:
    """How many cores this process may use, up to `most`."""
    if hasattr(os, "sched_getaffinity"):
        usable = len(os.sched_getaffinity(0))
    else:
        usable = os.cpu_count() or 1
    return min(usable, most or usable)
