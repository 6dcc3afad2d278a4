"""Give spoilt files to every parser, in a process with limits on its time and memory."""

import multiprocessing
import os
import resource
import signal
import traceback
import warnings
from collections import Counter
from multiprocessing.connection import Connection
from typing import Any

import psutil

from benchmarks.fuzzing import cases
from textocr import limits

CASES = 500  # of each kind
_CPU_SECONDS, _MORE_BYTES = 5, 1 << 30


def _try_each(kind: str, seeds: range, results: Connection) -> None:
    room = psutil.Process().memory_info().vms + _MORE_BYTES
    resource.setrlimit(resource.RLIMIT_AS, (room, room))
    # A photo within the usual limit may rightly take more than is allowed here.
    limits.MAX_PHOTO_PIXELS = 4_000_000
    warnings.simplefilter("ignore")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # decoders complain there
    for seed in seeds:
        signal.setitimer(signal.ITIMER_PROF, _CPU_SECONDS)  # its signal ends the process
        try:
            results.send("read" if cases.is_read(kind, seed) else "refused")
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            last = [frame for frame in frames if "site-packages" not in frame.filename][-1]
            results.send(f"{type(error).__name__} at {last.filename}:{last.lineno}")


def outcomes(kind: str, seeds: range) -> list[str]:
    """`read`, `refused` or a fault, for each seed."""
    found: list[str] = []
    while len(found) < len(seeds):
        ours, theirs = multiprocessing.Pipe(duplex=False)
        arguments = kind, seeds[len(found) :], theirs
        child = multiprocessing.get_context("fork").Process(target=_try_each, args=arguments)
        child.start()
        theirs.close()
        try:
            while ours.poll(20 * _CPU_SECONDS):
                found.append(ours.recv())
            child.kill()
        except EOFError:
            pass
        child.join()
        if child.exitcode:
            found.append(f"ended by {signal.Signals(-child.exitcode).name}")
    return found


def run() -> dict[str, Any]:
    """`cases.is_read(kind, seed)` repeats a fault."""
    counts: Counter[str] = Counter()
    faults: dict[str, str] = {}
    for kind in cases.kinds():
        seeds = range(CASES // 10 if kind in cases.SLOW else CASES)
        for seed, outcome in enumerate(outcomes(kind, seeds)):
            counts[outcome if outcome in ("read", "refused") else "faulty"] += 1
            if outcome not in ("read", "refused"):
                faults.setdefault(f"{kind}: {outcome}", f"seed {seed}")
    return {"kinds": len(cases.kinds()), "cases": counts.total(), **counts, "faults": faults}
