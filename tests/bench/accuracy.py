"""Errors and fit times with no options set, beside gradient boosting, on every public table as
pandas reads it. The peers' errors are on record, so they are fitted only to be timed."""

from statistics import geometric_mean, mean
from typing import NamedTuple

from contest import Pace
from data import all_tables, lines_by_name
from job import Data, Entry, Job, Result
from report import Verdict, duration, heading, line, status, times
from sides import BOOSTERS

SEEDS = (0, 1, 2)  # fits are timed on the first
TIMED, UNTIMED = Pace(rounds=1, least=0.01, enough=1), Pace(rounds=1, least=0, enough=1)
ERROR_OFFSET = 0.005  # keeps errors near zero from making large ratios
QUICK_ROWS = 700  # a quick run leaves out larger tables


class Target(NamedTuple):
    id: str
    work: str
    model: str
    members: int | None
    mean_ratio: float  # of our error to LightGBM's
    worst_ratio: float
    speed_peer: str
    speed: float
    catboost_ratio: float | None = None  # the mean
    wins: int = 0  # tables on which our error is below CatBoost's

    @property
    def timed_peers(self):
        """CatBoost takes minutes, so it runs only where it sets the target."""
        return [peer for peer in BOOSTERS if peer != "CatBoost" or peer == self.speed_peer]


# fmt: off
TARGETS = [
    Target("A1", "Default MLP, raw tables", "mlp", None, 0.85, 1.10, "CatBoost", 12,
           catboost_ratio=0.945, wins=28),
    Target("A2", "MLP of one member, raw tables", "mlp", 1, 0.92, 1.30, "LightGBM", 1.2),
    Target("A3", "Default ELM, raw tables", "elm", None, 0.97, 1.60, "LightGBM", 0.6),
]
# fmt: on


class Figures(NamedTuple):
    """Of one table. A peer that has no error on record for it is in neither dictionary."""

    ours: list[Result]  # for each seed
    peer_errors: dict[str, float]
    peer_fits: dict[str, Result]

    @property
    def error(self):
        return mean(result.score for result in self.ours)

    def ratio(self, peer):
        if peer not in self.peer_errors:
            return None
        ratio = (self.error + ERROR_OFFSET) / (self.peer_errors[peer] + ERROR_OFFSET)
        return min(max(ratio, 0.5), 2)

    def peer_time(self, peer):
        fit = self.peer_fits.get(peer)
        return fit.time if fit and not fit.error else None

    def speed(self, peer):
        seconds = self.peer_time(peer)
        return seconds and seconds / self.ours[0].time


def our_entry(target, table, seed):
    data = Data(table, layout="raw frame", split=seed)
    return Entry("Python", Job(target.model, "fit", data, members=target.members))


def peer_entry(peer, table):
    return Entry(peer, Job("trees", "fit", Data(table, layout="typed frame", split=SEEDS[0])))


def measure(targets, contest, known, quick):
    """Maps each target to {table: its `Figures`}. `known` holds the peers' results that need no
    new run, and gains the others."""
    found, record = {target: {} for target in targets}, lines_by_name("peer_errors.tsv")
    seeds = SEEDS[:1] if quick else SEEDS
    for table, about in all_tables().items():
        if quick and int(about["rows"]) > QUICK_ROWS:
            continue
        errors = {p: float(figure) for p in BOOSTERS if (figure := record[table][p.lower()])}
        peers = {p: peer_entry(p, table) for t in targets for p in t.timed_peers if p in errors}
        ours = {t: [our_entry(t, table, seed) for seed in seeds] for t in targets}

        timed, *untimed = zip(*ours.values(), strict=True)
        results = contest([*timed, *(e for e in peers.values() if e not in known)], TIMED)
        for entries in untimed:
            results |= contest(entries, UNTIMED)
        results = known | results
        known |= {entry: results[entry] for entry in peers.values() if not results[entry].error}

        for target, entries in ours.items():
            fits = {p: results[peers[p]] for p in target.timed_peers if p in peers}
            found[target][table] = Figures([results[entry] for entry in entries], errors, fits)
    return found


def overall(figure, peer, by_table):
    """The geometric mean over the tables that have the figure, or None."""
    values = [value for figures in by_table.values() if (value := figure(figures, peer))]
    return geometric_mean(values) if values else None


def details(target, by_table):
    """A line for each table: our error and its ratio to each peer's, then the times."""
    timed = target.timed_peers

    def cell(value, words="{:.3f}".format):
        return "-" if value is None else words(value)

    yield heading("Table", "Error", *(f"Over {p}'s" for p in BOOSTERS), "Time", *timed, "Speed")
    for table, figures in by_table.items():
        yield line(
            table,
            f"{figures.error:.5f}",
            *(cell(figures.ratio(peer)) for peer in BOOSTERS),
            duration(figures.ours[0].time),
            *(cell(figures.peer_time(peer), duration) for peer in timed),
            times(figures.speed(target.speed_peer)),
        )
    yield line(
        "**geometric mean**",
        "",
        *(cell(overall(Figures.ratio, peer, by_table)) for peer in BOOSTERS),
        duration(geometric_mean(figures.ours[0].time for figures in by_table.values())),
        *(cell(overall(Figures.peer_time, peer, by_table), duration) for peer in timed),
        times(overall(Figures.speed, target.speed_peer, by_table)),
    )


def judge(target, by_table):
    """Gives the verdict, whose cells are the lines of a section."""
    title = f"\n### {target.id}: {target.work}\n"
    if failed := [table for table, f in by_table.items() if any(r.error for r in f.ours)]:
        lines = [title, f"A fit failed on {', '.join(failed)}."]
        return Verdict(target.id, target.work, None, None, "**failed**", lines)

    misses, findings = {}, []

    def check(name, is_met, finding, goal):
        misses[name] = not is_met
        findings.append(f"{finding} (target {goal})")

    for peer, most in (("LightGBM", target.mean_ratio), ("CatBoost", target.catboost_ratio)):
        if most:
            ratio = overall(Figures.ratio, peer, by_table)
            check(f"ratio to {peer}", ratio <= most, f"Mean ratio to {peer} {ratio:.3f}", most)

    ratio, table = max((figures.ratio("LightGBM"), table) for table, figures in by_table.items())
    most = target.worst_ratio
    check("worst table", ratio <= most, f"Worst ratio to LightGBM {ratio:.3f}, on {table}", most)

    if target.wins:
        pairs = [(f.error, f.peer_errors.get("CatBoost")) for f in by_table.values()]
        wins = [ours < peer for ours, peer in pairs if peer is not None]
        finding = f"Beats CatBoost on {sum(wins)} of {len(wins)}"
        check("wins", sum(wins) >= target.wins, finding, target.wins)

    # A mean over only the fits that the peer finished would be another measure.
    peer = target.speed_peer
    is_absent = any(f.peer_fits[peer].error for f in by_table.values() if peer in f.peer_fits)
    speed = None if is_absent else overall(Figures.speed, peer, by_table)
    finding = f"A fit of {peer}'s failed" if is_absent else f"{times(speed)} as fast as {peer}"
    check("speed", is_absent or speed >= target.speed, finding, times(target.speed))

    outcome = "no peer" if is_absent and not any(misses.values()) else status(misses)
    lines = [title, *details(target, by_table), f"\n{target.id} {outcome}. {'. '.join(findings)}."]
    return Verdict(target.id, target.work, speed, target.speed, outcome, lines)
