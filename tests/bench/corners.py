"""Every call of every model over a grid of sizes, precisions and layouts that nothing was tuned
to. Each corner's target is to match its fastest peer."""

from itertools import product

from job import Data, Entry, Job, Row, against

MILLION = 1_000_000
SIZES = {100: "100", 10_000: "10k", MILLION: "1M"}
WIDTHS = {"narrow": (7, 45, 3), "wide": (131, 91, 6)}  # features, hidden units, classes
DTYPES = ("float32", "float64")
LAYOUTS = ("row-major", "column-major", "CSR")

# At a million rows, each width, precision and layout appears, but not each combination.
AT_A_MILLION = [
    ("narrow", "float32", "row-major"),
    ("narrow", "float64", "column-major"),
    ("wide", "float32", "CSR"),
]

SKLEARN, ONNX, TORCH, HPELM = "scikit-learn", "ONNX Runtime", "PyTorch", "hpelm on one thread"
DENSE_ONLY = (ONNX, TORCH, HPELM)
ROWLESS = ("save", "load", "merge")
PEERS = {
    "elm": {
        **dict.fromkeys(["fit", "partial_fit"], ("NumPy", HPELM)),
        **dict.fromkeys(["predict", "scores", "proba", "transform"], ("NumPy", ONNX)),
        **dict.fromkeys(["interval", "save", "load", "merge"], ("NumPy",)),
    },
    "mlp": {
        **dict.fromkeys(["fit", "partial_fit"], (SKLEARN, TORCH)),
        **dict.fromkeys(["predict", "scores", "proba", "transform"], (SKLEARN, ONNX)),
        **dict.fromkeys(["save", "load"], (SKLEARN,)),
    },
    "perceptron": {
        **dict.fromkeys(["fit", "partial_fit", "save", "load"], (SKLEARN,)),
        **dict.fromkeys(["predict", "scores", "proba"], (SKLEARN, ONNX)),
    },
}


def make_job(model, call, rows, width, dtype, layout):
    cols, units, classes = WIDTHS[width]
    data = Data(rows=rows, cols=cols, classes=classes, dtype=dtype, layout=layout)
    epochs = 3 if call == "fit" and rows < MILLION else 1
    if model == "elm":
        data = data.but(classes=0) if call == "interval" else data
        return Job(model, call, data, (units,), "tanh", ridge=1)
    if model == "mlp":
        return Job(model, call, data, (units,), "relu", epochs, batch=200)
    return Job(model, call, data, epochs=epochs)


def groups(whole_grid):
    """In the order of their data, which the workers then make once."""
    for rows, *form in product(SIZES, WIDTHS, DTYPES, LAYOUTS):
        if rows == MILLION and tuple(form) not in AT_A_MILLION and not whole_grid:
            continue
        layout = form[-1]
        is_native = rows < MILLION and form == ["narrow", "float32", "row-major"]
        for model, calls in PEERS.items():
            for call, sides in calls.items():
                if call in ROWLESS and (rows, layout) != (10_000, "row-major"):
                    continue
                job = make_job(model, call, rows, *form)
                peers = against(job, *(s for s in sides if layout != "CSR" or s not in DENSE_ONLY))
                name = f"{model} {call} rows={SIZES[rows]} {' '.join(form)}"
                yield [
                    Row(f"{name} from={side}", "", Entry(side, job), peers, 1)
                    for side in (("Python", "C", "Rust") if is_native else ("Python",))
                ]
