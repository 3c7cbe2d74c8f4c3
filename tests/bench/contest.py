"""Times entries in turns. Each side has a process of its own, which is stopped between its turns
so that its idle BLAS and OpenMP threads cannot spin on the others' time."""

import os
import pickle
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from job import Result
from sides import OURS
from work import BUILD

INTERPRETERS = {"PyTorch": BUILD / "torch/bin/python"}

# hpelm alternates between NumPy's and SciPy's copies of OpenBLAS, whose idle threads then spin
# against each other and cost it up to seven times its time. It is timed with each of two cures.
ENVIRONMENTS = {
    "hpelm": {"OPENBLAS_THREAD_TIMEOUT": "4"},
    "hpelm on one thread": {"OPENBLAS_NUM_THREADS": "1"},
}


class Pace(NamedTuple):
    rounds: int  # the most runs of an entry
    least: float  # seconds for which a run repeats its call
    enough: float  # seconds after which three runs will do, or one of an entry that is far behind
    scored: bool = True


class Worker:
    def __init__(self, side, log):
        python = INTERPRETERS.get(side, sys.executable)
        if not Path(python).exists():
            raise RuntimeError("not installed")
        command = [python, Path(__file__).with_name("worker.py"), side]
        pipe, env = subprocess.PIPE, os.environ | ENVIRONMENTS.get(side, {})
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=log, env=env)

    def ask(self, *request):
        self.process.send_signal(signal.SIGCONT)
        try:
            pickle.dump(request, self.process.stdin)
            self.process.stdin.flush()
            reply = pickle.load(self.process.stdout)
        except (EOFError, BrokenPipeError):
            raise RuntimeError(f"its process ended with status {self.process.wait()}") from None
        self.process.send_signal(signal.SIGSTOP)
        if isinstance(reply, Exception):
            raise reply
        return reply

    def close(self):
        self.process.kill()
        with suppress(BrokenPipeError):
            self.process.communicate()


class Arena:
    """Keeps the workers from one contest to the next, and what each said of its build."""

    def __init__(self, log):
        self.log, self.workers, self.builds = log, {}, {}

    def close(self):
        while self.workers:
            self.workers.popitem()[1].close()

    def worker(self, side, key=None):
        key = key or side
        if key not in self.workers or self.workers[key].process.poll() is not None:
            self.workers[key] = Worker(side, self.log)
        if side not in self.builds:
            self.builds[side] = self.workers[key].ask("describe", None)
        return self.workers[key]

    def contest(self, entries, pace, fresh=False):
        """Gives each entry's `Result`. With `fresh`, each of ours gets a new process, in which
        no earlier call has left memory to reuse."""
        results = {entry: Result() for entry in entries}
        keys = {entry: entry if fresh and entry.side in OURS else None for entry in entries}

        def turns(wanted=lambda entry: True):
            for entry, result in results.items():
                if not result.error and wanted(entry):
                    yield entry, result

        def ask(entry, request, *arguments):
            return self.worker(entry.side, keys[entry]).ask(request, entry.job, *arguments)

        for entry, result in turns():
            with noting_errors(result):
                ask(entry, "prepare")
        for _ in range(pace.rounds):
            for entry, result in turns(lambda entry: needs_more(entry, results, pace)):
                with noting_errors(result):
                    start = perf_counter()
                    seconds, result.memory = ask(entry, "run", pace.least)
                    result.times.append(seconds)
                    result.spent += perf_counter() - start
        for entry, result in turns():
            with noting_errors(result):
                result.score = ask(entry, "finish", pace.scored)
        for key in keys.values():
            if key in self.workers:
                self.workers.pop(key).close()
        return results


@contextmanager
def noting_errors(result):
    try:
        yield
    except RuntimeError as error:
        result.error = str(error)


def needs_more(entry, results, pace):
    result = results[entry]
    if result.spent < pace.enough:
        return True
    peers = [r.time for e, r in results.items() if e.side not in OURS and r.times and not r.error]
    is_far_behind = entry.side not in OURS and result.time > 2 * min(peers)
    return len(result.times) < 3 and not is_far_behind
