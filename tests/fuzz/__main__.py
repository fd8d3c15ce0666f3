"""Fuzz one parser, on Linux.

From the folder tests:

    (ulimit -v 6000000; timeout 1800 python -m fuzz model --seconds 180)

A finding is printed once, with its seed. `--first SEED --seconds 0` repeats that case alone. At the
end comes one refusal from each place that raises one: read whether it names a cause and a cure.
"""

import argparse
import faulthandler
import resource
import signal
import sys
import time
import traceback
from collections import Counter
from contextlib import suppress
from itertools import count

from fuzz.cases import offline, run_case
from fuzz.targets import TARGETS

MOST_SECONDS, MOST_GROWTH_MIB = 3, 300  # for one case


class Hang(BaseException):
    """Not an Exception, so that no parser takes it for a bad file."""


def stop(*_):
    raise Hang(f"over {MOST_SECONDS} s of CPU time")


def peak_mib():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 2**10


def run_within_limits(name, seed):
    modules, peak = len(sys.modules), peak_mib()
    signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
    try:
        refusal = run_case(name, seed)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    if len(sys.modules) == modules and (growth := peak_mib() - peak) > MOST_GROWTH_MIB:
        raise MemoryError(f"The process grew by {growth:,} MiB.")
    return refusal


def place_of(error):
    """Return the innermost of our lines through which an error passed."""
    frames = traceback.extract_tb(error.__traceback__)
    last = ([frame for frame in frames if "/sktopic/" in frame.filename] or frames)[-1]
    return f"{last.filename}:{last.lineno}"


def fuzz(name, seconds, first):
    outcomes, findings, refusals = Counter(), set(), {}
    for seed in range(-20, 0):  # the imports, which a time limit would break off
        with suppress(Exception):
            run_case(name, seed)
    end = time.process_time() + seconds
    for seed in count(first):
        print(f"seed {seed}", end="\r", file=sys.stderr)  # what is left of a native crash
        try:
            if refusal := run_within_limits(name, seed):
                refusals.setdefault(place_of(refusal), f"seed {seed}: {refusal!s:.400}")
            outcomes["refused" if refusal else "read"] += 1
        except (Exception, Hang) as error:
            outcomes["failed"] += 1
            if (finding := (type(error), place_of(error))) not in findings:
                findings.add(finding)
                print(f"FINDING, seed {seed}: {error!r:.300}\n  {place_of(error)}", flush=True)
                if not seconds:
                    traceback.print_exception(error)
        if time.process_time() >= end:
            break
    print(*refusals.values(), sep="\n")
    print(f"{name}: {outcomes.total():,} cases, {dict(outcomes)}, {len(findings)} findings")
    return bool(findings)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--seconds", type=float, default=180, help="of CPU time")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    options = parser.parse_args()
    if resource.getrlimit(resource.RLIMIT_AS)[0] == resource.RLIM_INFINITY:
        parser.error("Cap the memory first, with ulimit -v.")
    faulthandler.enable()
    signal.signal(signal.SIGPROF, stop)
    with offline():
        sys.exit(fuzz(options.target, options.seconds, options.first))
