"""What is timed, said in terms that every library understands, and what comes of it."""

from dataclasses import dataclass, field, replace
from statistics import median

# How a side gets a table that was read as a data frame, with its text and gaps.
FRAME_LAYOUTS = (
    "raw frame",  # as it was read: any conversion that the library needs is timed
    "typed frame",  # after that conversion
    "coded",  # in the library's fastest form, with every text already looked up
)


@dataclass(frozen=True)
class Data:
    """`name` is "synthetic", which the sizes describe, "fashion", or one of the tables."""

    name: str = "synthetic"
    rows: int = 0  # 0 is all of a named set
    cols: int = 0
    classes: int = 0  # 0 is regression
    dtype: str = "float32"
    layout: str = "row-major"  # or "column-major", "CSR", or one of `FRAME_LAYOUTS`
    split: int | None = None  # the seed of a 70/30 split, in place of a table's customary one
    raw: bool = False  # a table is standardised unless this is set
    served: int = 0  # of a frame: the call gets this many test rows, and not the training rows

    but = replace

    @property
    def is_frame(self):
        return self.layout in FRAME_LAYOUTS


@dataclass(frozen=True)
class Job:
    """One call, named as in work.py, on one model. None leaves a setting to the library."""

    model: str  # "elm", "mlp", "perceptron" or "trees"
    call: str
    data: Data
    hidden: tuple[int, ...] | None = None
    activation: str | None = None
    epochs: int | None = None
    batch: int | None = None
    ridge: float | None = None
    solver: str | None = None
    init: str | None = None
    forgetting: float | None = None
    members: int | None = None
    keep: int | None = None
    seeds: int = 1  # a fit is the mean of so many, each with another seed

    but = replace


@dataclass(frozen=True)
class Entry:
    """A job as done by one of the `SIDES`."""

    side: str
    job: Job


@dataclass
class Result:
    times: list[float] = field(default_factory=list)  # seconds for a call, an epoch or a row
    spent: float = 0  # wall time of all its runs
    score: float | None = None  # accuracy or R^2; after a fit to a frame, `data.error`
    memory: int | None = None  # peak bytes beyond the data
    error: str | None = None

    @property
    def time(self):
        return median(self.times)


@dataclass(frozen=True)
class Row:
    """A line of the table: our entry against the fastest of its peers."""

    id: str
    work: str
    ours: Entry
    peers: dict[str, Entry]
    target: float | None = None
    needs_dot: bool = False  # the target is halved on a CPU with no 8-bit dot product
    as_accurate: bool = False  # we must score as well as the fastest peer
    least_score: float | None = None
    most_memory: float | None = None
    memory_of: Entry | None = None  # we must take no more memory than this entry


def against(job, *sides):
    return {side: Entry(side, job) for side in sides}
