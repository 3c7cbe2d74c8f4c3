"""The programs of native/. Each reads float32 rows from files, times its own loop, and prints the
seconds for a call and, if it knows them, the peak bytes."""

import subprocess
from itertools import count

import numpy as np

import frame_work
from data import Rows, load, score
from sides.ours import Ours
from work import BUILD, Work, ready, scratch

serial = count()


def write(array):
    path = scratch(next(serial))
    np.asarray(array, np.float32).tofile(path)
    return path


def runner(program, job, rows, *arguments):
    """`Work.run` for the command: PROGRAM SECONDS CALL ROWS COLS X Y ARGUMENTS..."""
    if not (BUILD / program).exists():
        raise FileNotFoundError(f"{program} was not built")
    x, y = rows
    arguments = [job.call, *x.shape, write(x), write(y), *arguments]
    units = job.epochs if job.call == "fit" and job.epochs else 1

    def run(least):
        command = [str(word) for word in (BUILD / program, least, *arguments)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(done.stderr or f"status {done.returncode}")
        seconds, *memory = done.stdout.split()
        return float(seconds) / units, int(memory[0]) if memory else None

    return run


class FromC(Ours):
    """Python readies the model, and scores the one that the program leaves."""

    program = "bin/calls"

    @classmethod
    def work(cls, job):
        main, _, test, _ = load(job.data)
        before, other, after = (scratch(next(serial)) for _ in range(3))
        if job.data.is_frame:
            model = frame_work.trained(cls, job)
            main = Rows(model.coded(main.x), main.y)
        else:
            model = ready(cls, job.but(call="predict") if job.call == "fit" else job)
        model.save(before)
        if job.call == "merge":
            model.shard(main).save(other)
        rows = main if job.call.startswith("predict") else test
        return Work(
            runner(cls.program, job, main, before, other, after),
            lambda: score(rows, model.load(after).predict(rows.x)),
        )


class FromRust(FromC):
    program = "rust/release/calls"


class Fann:
    @staticmethod
    def describe():
        command = ["pkg-config", "--modversion", "fann"]
        return f"FANN {subprocess.check_output(command, text=True).strip()}, no BLAS"

    @staticmethod
    def work(job):
        main, spare, test, classes = load(job.data)
        other = test if job.call == "fit" else spare
        labels = scratch(next(serial))
        arguments = [len(other.y), *map(write, other), *job.hidden, classes, job.epochs, labels]
        return Work(
            runner("bin/fann", job, main, *arguments),
            lambda: score(test if job.call == "fit" else main, np.fromfile(labels, np.int32)),
        )
