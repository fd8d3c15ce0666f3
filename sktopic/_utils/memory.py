"""Refusing a job that cannot fit in memory, rather than being killed in the middle of it."""

import sys
from contextlib import suppress
from pathlib import Path

ALWAYS_FITS = 2**26
FLOATS_AT_ONCE = 2**22  # in a block of work that would be too large as a whole

# The cgroup files of a container's limit and use, and the statistic of its reclaimable cache.
_CGROUPS = (
    ("", "memory.max", "memory.current", "inactive_file"),
    ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
)


def require_memory(n_bytes: int, job: str, cure: str) -> None:
    """Raise MemoryError unless `n_bytes` more are available."""
    if n_bytes > ALWAYS_FITS and n_bytes > (available := available_memory()):
        raise MemoryError(
            f"{job} needs about {n_bytes / 2**30:,.1f} GiB of memory, but only "
            f"{available / 2**30:,.1f} GiB is available. {cure}"
        )


def available_memory() -> int:
    """Return the bytes left under the tightest limit: machine, container or process."""
    import psutil

    room = [psutil.virtual_memory().available]
    with suppress(RuntimeError, OSError):  # on Windows, where performance counters may be off
        room[0] += psutil.swap_memory().free
    if sys.platform == "linux":
        process = psutil.Process()
        limit, _ = process.rlimit(psutil.RLIMIT_AS)
        if limit != psutil.RLIM_INFINITY:
            room.append(limit - process.memory_info().vms)
        room.extend(left for files in _CGROUPS if (left := _cgroup_room(*files)) is not None)
    return max(0, min(room))


def _cgroup_room(folder: str, limit: str, usage: str, cache: str) -> int | None:
    def read(name: str) -> str:
        return Path("/sys/fs/cgroup", folder, name).read_text(encoding="ascii")

    try:
        statistics = dict(line.split() for line in read("memory.stat").splitlines())
        return int(read(limit)) - int(read(usage)) + int(statistics.get(cache, 0))
    except (OSError, ValueError):  # no container, or a limit of "max"
        return None
