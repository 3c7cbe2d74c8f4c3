"""Judges rows by their results, and words them as Markdown."""

import os
import platform
import re
from pathlib import Path
from typing import NamedTuple

MEMORY_SLACK = 2e6  # bytes by which two peaks may differ and count as the same


class Verdict(NamedTuple):
    id: str
    work: str
    ratio: float | None  # the fastest peer's time over ours
    target: float | None
    status: str
    cells: list[str]  # its line of the table


def line(*cells):
    return f"| {' | '.join(cells)} |"


def heading(*cells):
    return f"{line(*cells)}\n{'|---' * len(cells)}|"


def duration(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3), ("us", 1e-6)):
        if seconds >= 0.9995 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds / 1e-9:.3g} ns"


def times(ratio):
    if ratio is None:
        return "-"
    return f"{ratio:.0f}x" if ratio >= 100 else f"{ratio:.3g}x"


def megabytes(size):
    return "-" if size is None else f"{size / 1e6:.1f} MB"


def status(misses):
    """`misses` maps each thing that is asked for to whether it was missed."""
    missed = [name for name, is_missed in misses.items() if is_missed]
    return f"**missed**: {', '.join(missed)}" if missed else "met"


HEADINGS = ("Id", "Work", "Ours", "Peers", "Ratio", "Target", "Result", "Score (peers')", "Memory")


def judge(row, results, has_dot):
    ours, peers = results[row.ours], {name: results[entry] for name, entry in row.peers.items()}
    present = [peer for peer in peers.values() if not peer.error]
    target = row.target / 2 if row.needs_dot and not has_dot else row.target
    base = results.get(row.memory_of)
    ratio = None
    if ours.error or (base and base.error):
        outcome = "skipped" if "skipped" in (ours.error or "") else "**failed**"
    elif not present:
        outcome = "no peer"
    else:
        fastest = min(present, key=lambda peer: peer.time)
        ratio = fastest.time / ours.time
        least_score = max(row.least_score or 0, round(fastest.score, 3) if row.as_accurate else 0)
        most_memory = base.memory + MEMORY_SLACK if base else row.most_memory
        misses = {
            "speed": target and ratio < target,
            "accuracy": least_score and round(ours.score, 3) < least_score,
            "memory": most_memory and ours.memory > most_memory,
        }
        outcome = status(misses) if target else "-"

    def score(result):
        return "-" if result.score is None else f"{result.score:.3f}"

    cells = [
        row.id,
        row.work,
        "-" if ours.error else duration(ours.time),
        "; ".join(f"{n} {'absent' if p.error else duration(p.time)}" for n, p in peers.items()),
        times(ratio),
        times(target),
        outcome,
        f"{score(ours)} ({'; '.join(map(score, peers.values()))})",
        megabytes(ours.memory) + (f" (a tenth: {megabytes(base.memory)})" if base else ""),
    ]
    return Verdict(row.id, row.work, ratio, target, outcome, cells)


def machine():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores = len(os.sched_getaffinity(0))
    return f"{model[1] if model else platform.machine()}, {cores} cores"


def has_dot(build_info):
    return bool(re.search(r"kernels \w*(vnni|dot)", build_info))
