"""Accuracy and total fit time with no options set, over the public tables."""

from statistics import mean
from typing import NamedTuple

from contest import Pace
from data import tables
from job import Data, Entry, Job
from report import Verdict, duration, heading, line, status, times

PACE = Pace(rounds=1, least=0.01, enough=1)
SPLITS = 3


class Target(NamedTuple):
    id: str
    work: str
    model: str
    peer_model: str  # scikit-learn's, which gets standardised rows where we get raw ones
    mean_lead: float
    worst_lead: float
    ratio: float | None = None  # the A rows judge the ELM's and the MLP's speed


TARGETS = [
    Target("Q1", "Default ELM, all tables", "elm", "mlp", 0, -0.04),
    Target("Q2", "Default MLP, all tables", "mlp", "mlp", 0.005, -0.03),
    Target("Q3", "Default perceptron, all tables", "perceptron", "perceptron", 0.08, -0.04, 2),
]


def entries(target, table, split):
    data = Data(table, dtype="float64", split=split)
    ours = Entry("Python", Job(target.model, "fit", data.but(raw=True)))
    return ours, Entry("scikit-learn", Job(target.peer_model, "fit", data))


def measure(targets, contest, known, quick):
    """Maps each target to {table: (our results, the peer's)}, with a result for each split.
    `known` holds the peer's results that need no new run, and gains the others."""
    found = {target: {} for target in targets}
    for table, about in tables().items():
        if quick and int(about["rows"]) > 400:
            continue
        apt = [t for t in targets if t.model != "perceptron" or int(about["classes"])]
        for split in range(1 if quick else SPLITS):
            pairs = {target: entries(target, table, split) for target in apt}
            due = [entry for pair in pairs.values() for entry in pair if entry not in known]
            results = known | contest(due, PACE)
            for target, (ours, peer) in pairs.items():
                sides = found[target].setdefault(table, ([], []))
                sides[0].append(results[ours])
                sides[1].append(results[peer])
                if not results[peer].error:
                    known[peer] = results[peer]
    return found


def judge(target, by_table):
    """Gives the verdict, whose cells are the lines of a section."""
    title = [f"\n### {target.id}: {target.work}\n"]
    if any(result.error for sides in by_table.values() for side in sides for result in side):
        return Verdict(target.id, target.work, None, None, "**failed**", [*title, "A fit failed."])

    scores = {t: [mean(r.score for r in side) for side in sides] for t, sides in by_table.items()}
    spans = {t: [sum(r.time for r in side) for side in sides] for t, sides in by_table.items()}
    leads = {table: ours - peer for table, (ours, peer) in scores.items()}
    worst, lead = min(leads, key=leads.get), mean(leads.values())
    scores["**all**"] = [mean(side) for side in zip(*scores.values(), strict=True)]
    spans["**all**"] = [sum(side) for side in zip(*spans.values(), strict=True)]
    ratio = spans["**all**"][1] / spans["**all**"][0]
    outcome = status(
        {
            "mean score": lead < target.mean_lead,
            "worst table": leads[worst] < target.worst_lead,
            "speed": target.ratio and ratio < target.ratio,
        }
    )

    lines = [*title, heading("Table", "Score", "Peer's", "Lead", "Time", "Peer's", "Ratio")]
    for table, (ours, peer) in scores.items():
        figures = f"{ours:.4f}", f"{peer:.4f}", f"{ours - peer:+.4f}", *map(duration, spans[table])
        lines.append(line(table, *figures, times(spans[table][1] / spans[table][0])))
    goal = f"target {times(target.ratio)}" if target.ratio else "no target"
    lines.append(
        f"\n{target.id} {outcome}. Mean lead {lead:+.4f} (target {target.mean_lead:+}); "
        f"worst {leads[worst]:+.4f}, on {worst} (target {target.worst_lead:+}); "
        f"{times(ratio)} as fast ({goal})."
    )
    return Verdict(target.id, target.work, ratio, target.ratio, outcome, lines)
