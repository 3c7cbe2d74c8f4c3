"""The speed targets. Rows of one group share entries, and are timed in turns together."""

from job import Data, Entry, Job, Row, against
from sides import BOOSTERS

FASHION, LETTER = Data("fashion"), Data("letter")
ODD = Data(rows=16_000, cols=13, classes=5)
MB = 1e6

E1 = Job("elm", "fit", FASHION, (2048,), ridge=1)
E3 = Job("elm", "fit", Data(rows=100_000, cols=16, dtype="float64"), (256,), ridge=0)
E4 = Job("elm", "fit", Data(rows=500_000, cols=16), (256,), ridge=1)
E5 = Job("elm", "learn_row", Data(rows=4096, cols=16), (50,), forgetting=0.997)
E6 = Job("elm", "fit", LETTER, (1000,), "rbf", ridge=1e-4)
E7 = Job("elm", "fit", LETTER, (1000,), ridge=0.01, keep=100)
STREAM = Job("elm", "stream", Data(rows=10_000_000, cols=8), (50,), solver="svd")
M1 = Job("mlp", "fit", LETTER, (64,), "tanh", epochs=10, batch=32)
M2 = Job("mlp", "fit", LETTER, (128, 128), "relu", epochs=10, batch=128)
M3 = Job("mlp", "fit", FASHION, (256,), "relu", epochs=5, batch=256)
P1 = Job("perceptron", "fit", FASHION, epochs=5)
P2 = Job("perceptron", "fit", Data(rows=1_000_000, cols=20, classes=2), epochs=5)
I1 = M1.but(call="predict_row")
I2 = M1.but(call="predict_rows")
I3 = M3.but(call="predict_rows")


def python(job, **changes):
    return Entry("Python", job.but(**changes))


def resized(job, factor):
    return python(job, data=job.data.but(rows=round(factor * job.data.rows)))


def elm_routes(id, job, peers):
    """The same fit on the peers' own arithmetic, and by the exact route."""
    dense = python(job, init="normal", solver="gram")
    return [
        Row(f"{id}-gram", "... dense float32 layer, float32 Gram", dense, peers, 1),
        Row(f"{id}-svd", "... solver = svd", python(job, solver="svd"), peers),
    ]


def with_no_cliff(row):
    """13-37-5 has a quarter of the weights, so it must not be slower than 16-64-26. Float64 fills
    half as many lanes and has a longer tanh, so it may take up to three times as long."""
    side, job, tuned = row.ours.side, row.ours.job, {"16-64-26 float32": row.ours}
    odd = Entry(side, job.but(data=ODD, hidden=(37,)))
    double = Entry(side, job.but(data=job.data.but(dtype="float64")))
    return [
        row,
        Row(f"{row.id}-odd", "... 13-37-5", odd, tuned, 1),
        Row(f"{row.id}-f64", "... float64", double, tuned, 1 / 3),
    ]


def training(id, work, job, target, *sides):
    return Row(id, work, python(job), against(job, *sides), target, as_accurate=True)


def serving(table):
    """Every side's default model, trained on the same split, answers for the test rows.

    T1: both sides get float32 rows of codes, and neither makes a probability of its score.
    T2: we, LightGBM and XGBoost get a row-major float32 array of codes. CatBoost has no codes, and
        gets a Pool, in which its texts are hashed but its numbers are not yet binned.
    T3: all get the frame as it was read, so the conversion without which a peer refuses it is
        timed. The T3-typed lines let the peers off that.
    In T2 and T3 a classifier gives probabilities."""

    def job(model, call, n_rows, layout):
        return Job(model, call, Data(table, layout=layout, split=0, served=n_rows))

    def from_python(id, work, call, n_rows, layout, target, peer_layout=None):
        peers = against(job("trees", call, n_rows, peer_layout or layout), *BOOSTERS)
        return Row(id, work, python(job("mlp", call, n_rows, layout)), peers, target)

    def on_frames(size, work, call, n_rows, target):
        ours, typed = (call, n_rows, "raw frame"), "... the peers' frame already converted"
        return [
            from_python(f"T3:{table}:{size}", f"{work}, {table}", *ours, target),
            from_python(f"T3-typed:{table}:{size}", typed, *ours, None, "typed frame"),
        ]

    one_row = ("predict_row", 1000, "coded")
    ours, peers = (
        Entry("C", job("mlp", *one_row)),
        against(job("trees", *one_row), "LightGBM from C"),
    )
    batch = ("predict_rows", 10_000, "coded")
    return [
        [Row(f"T1:{table}", f"Default MLP, one row from C, {table}", ours, peers, 4)],
        [from_python(f"T2:{table}", f"Default MLP, a coded batch, a row, {table}", *batch, 2)],
        on_frames(1, "Default MLP, a frame of one row", "predict_row", 100, 3),
        on_frames(10_000, "Default MLP, a large frame, a row", "predict_rows", 10_000, 2),
    ]


E1_PEERS = against(E1, "NumPy", "hpelm", "scikit-elm")
E4_PEERS = against(E4, "NumPy", "hpelm", "hpelm on one thread")
E5_PEERS = against(E5, "hpelm on one thread", "scikit-elm")
EIGHT_BIT = {"needs_dot": True, "as_accurate": True}
E1_BOUNDS = {**EIGHT_BIT, "least_score": 0.855, "most_memory": 250 * MB}
MLPS = ("PyTorch", "scikit-learn")

# fmt: off
GROUPS = [
    [
        Row("E1", "ELM fit, Fashion-MNIST, 2048 units", python(E1), E1_PEERS, 3, **E1_BOUNDS),
        *elm_routes("E1", E1, E1_PEERS),
        Row("E2", "The same, choosing the ridge, on ten seeds", python(E1, ridge=None, seeds=10),
            E1_PEERS, 2, **E1_BOUNDS),
    ],
    [
        Row("E3", "ELM pseudo-inverse, 100000 x 16, 256 units", python(E3),
            against(E3, "NumPy lstsq", "NumPy pinv"), 6),
    ],
    [
        Row("E4", "ELM fit, 500000 x 16, 256 units", python(E4), E4_PEERS, 3, **EIGHT_BIT),
        *elm_routes("E4", E4, E4_PEERS),
        Row("E4-tenfold", "... ten times the rows", resized(E4, 10), {"E4": python(E4)}, 1 / 12,
            memory_of=python(E4)),
    ],
    [
        Row("E5", "Plain ELM learns one row from C, 50 units", Entry("C", E5.but(init="normal")),
            E5_PEERS, 5),
        Row("E5-default", "... the default, which guards itself", Entry("C", E5), E5_PEERS, 3),
    ],
    [
        Row("E5-stream", "... ten million rows, in chunks", python(STREAM),
            {"batch fit": python(STREAM, call="fit")}, 0.5, memory_of=resized(STREAM, 0.1)),
    ],
    [training("E6", "ELM fit, letter, 1000 radial units", E6, 2, "hpelm")],
    [training("E7", "ELM fit, letter, the best 100 of 1000 units", E7, 2, "hpelm")],
    with_no_cliff(training("M1", "MLP epoch, letter, 16-64-26", M1, 30, "FANN", *MLPS)),
    [training("M2", "MLP epoch, letter, 16-128-128-26", M2, 4, *MLPS)],
    [training("M3", "MLP epoch, Fashion-MNIST, 784-256-10", M3, 2, *MLPS)],
    [training("P1", "Perceptron epoch, Fashion-MNIST", P1, 8, "scikit-learn")],
    [training("P2", "Perceptron epoch, 1000000 x 20", P2, 4, "scikit-learn")],
    [
        *with_no_cliff(
            Row("I1", "Predict one row from C, 16-64-26", Entry("C", I1), against(I1, "FANN"), 12)),
        Row("I1-rust", "... from Rust", Entry("Rust", I1), against(I1, "C"), 1 / 1.1),
    ],
    with_no_cliff(
        Row("I2", "Predict a batch, 16-64-26, a row", python(I2),
            against(I2, "ONNX Runtime"), 1.7)),
    [Row("I3", "Predict a batch, 784-256-10, a row", python(I3), against(I3, "ONNX Runtime"), 1.2)],
    [
        Row("I4", "Predict one row from Python, 16-64-26", python(I1),
            against(I1, "ONNX Runtime", "scikit-learn"), 3),
    ],
    *serving("adult"),
    *serving("california"),
    *serving("diamonds"),
]
# fmt: on
