"""Times shallownn beside its peers, and prints Markdown.

  run                      every row
  run E1 M Q2              those rows, where M is M1, M2 and M3
  run E1-svd               one of the lines below a row; "E1-" is E1 with all of them
  run T1 T2:adult          T1 on each of its tables, and T2 on one
  run corners              every call over a grid of shapes, the worst ratio first
  run corners elm,fit CSR  the corners whose names hold both "elm" and "fit", and those with "CSR"

NN_TEST_DATA is the folder that holds tables/, mixed/, series/ and peer_errors.tsv. NN_ISA lowers
our instruction set."""

import argparse
import os
import pickle
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import accuracy
import chart
import corners
import future
import quality
import report
import rows
from contest import Arena, Pace
from job import Entry
from work import BUILD

ROW_PACE = Pace(rounds=7, least=0.1, enough=4)
CORNER_PACE = Pace(rounds=3, least=0.004, enough=0.3, scored=False)
LOG, PEER_CACHE = BUILD / "log.txt", BUILD / "peer-quality.pickle"
CHARTED_CORNERS = 25


def parse():
    parser = argparse.ArgumentParser(
        "run", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    option = parser.add_argument
    option("names", nargs="*", metavar="ROW")
    option("--quick", action="store_true", help="one run on tiny data, to check the harness")
    option("--chart", type=Path, metavar="FILE", help="draw the ratios as SVG")
    option("--cache-peers", action="store_true", help="reuse the peers' last fits in Q and A rows")
    option("--whole-grid", action="store_true", help="all corners at a million rows too")
    return parser.parse_intermixed_args()


def is_named(id, names):
    """An id is ROW[-VARIANT][:TABLE[:SIZE]]."""
    stem, *details = id.split(":")
    keys = {id, stem, ":".join([stem, *details[:1]]), stem.partition("-")[0] + "-"}
    if "-" not in stem:
        keys.add(stem[0])
    return not names or any(name.upper() in map(str.upper, keys) for name in names)


def has_words(id, names):
    return not names or any(all(word in id for word in name.split(",")) for name in names)


def shrunken(entry):
    job = entry.job
    data = job.data.but(rows=min(job.data.rows or 300, 300))
    hidden = job.hidden and tuple(min(units, 64) for units in job.hidden)
    return Entry(entry.side, job.but(data=data, hidden=hidden, epochs=job.epochs and 1))


class Run:
    def __init__(self, arena, options):
        self.arena, self.options, self.errors = arena, options, {}

    def contest(self, entries, pace, fresh=False):
        quick = self.options.quick
        actual = {entry: shrunken(entry) if quick else entry for entry in entries}
        if quick:
            pace, fresh = pace._replace(rounds=1, least=0), False
        found = self.arena.contest(actual.values(), pace, fresh)
        self.errors |= {f"{e.side}: {r.error}": None for e, r in found.items() if r.error}
        return {entry: found[actual[entry]] for entry in entries}

    def judge(self, groups, is_wanted, pace, fresh=False):
        for group in groups:
            wanted = [row for row in group if is_wanted(row.id)]
            entries = [e for r in wanted for e in (r.ours, *r.peers.values(), r.memory_of) if e]
            results = self.contest(entries, pace, fresh)
            for row in wanted:
                yield report.judge(row, results, report.has_dot(self.our_build()))

    def our_build(self):
        return self.arena.builds.get("Python") or self.arena.builds.get("C", "")

    def rows(self, names):
        verdicts = []
        for verdict in self.judge(rows.GROUPS, lambda id: is_named(id, names), ROW_PACE, True):
            if not verdicts:
                print(report.heading(*report.HEADINGS))
            print(report.line(*verdict.cells))
            verdicts.append(verdict)
        for study in (quality, accuracy, future):
            verdicts += self.over_tables(study, names)
        return verdicts

    def over_tables(self, study, names):
        """`study` is a module with TARGETS, measure() and judge()."""
        targets = [target for target in study.TARGETS if is_named(target.id, names)]
        if not targets:
            return []
        letter = targets[0].id[0]
        if "NN_TEST_DATA" not in os.environ:
            print(f"\nThe {letter} rows are skipped, as NN_TEST_DATA is not set.")
            return [report.Verdict(t.id, t.work, None, None, "skipped", []) for t in targets]
        quick = self.options.quick
        saved = pickle.loads(PEER_CACHE.read_bytes()) if PEER_CACHE.exists() else {}
        known = dict(saved) if self.options.cache_peers and not quick else {}
        if known:
            print(
                f"\nThe peers' fits in the {letter} rows are from an earlier run, if it had them."
            )
        found = study.measure(targets, self.contest, known, quick)
        if not quick:
            PEER_CACHE.write_bytes(pickle.dumps(saved | known))
        verdicts = [study.judge(target, by_table) for target, by_table in found.items()]
        for verdict in verdicts:
            print(*verdict.cells, sep="\n")
        return verdicts

    def corners(self, names):
        verdicts, groups = [], corners.groups(self.options.whole_grid)
        for verdict in self.judge(groups, lambda id: has_words(id, names), CORNER_PACE):
            verdicts.append(verdict)
            if sys.stderr.isatty():
                print(f"{verdict.id}\033[K", end="\r", file=sys.stderr)
        verdicts.sort(key=lambda verdict: verdict.ratio or 0)
        print(report.heading("Corner", *report.HEADINGS[2:5]))
        for verdict in verdicts:
            print(report.line(verdict.id, *verdict.cells[2:5]))
        n_met = sum(verdict.status == "met" for verdict in verdicts)
        print(f"\n{n_met} of {len(verdicts)} corners are at least as fast as their fastest peer.")
        print("The time of an MLP's or a perceptron's fit is for one epoch.")
        return verdicts

    def print_notes(self):
        print(f"\n- CPU: {report.machine()}")
        if self.our_build() and not report.has_dot(self.our_build()):
            print("- No 8-bit dot product is in use, which halves the targets of E1, E2 and E4.")
        builds = self.arena.builds
        for build in dict.fromkeys(builds.values()):
            print(f"- {', '.join(side for side in builds if builds[side] == build)}: {build}")
        for error in self.errors:
            print(f"- {error} (see {os.path.relpath(LOG)})")
        if self.options.quick:
            print("- This was a quick run: its figures mean nothing.")


def main():
    options = parse()
    is_corners = options.names[:1] == ["corners"]
    sys.stdout.reconfigure(line_buffering=True)
    with (
        TemporaryDirectory(dir=BUILD) as os.environ["NN_BENCH_SCRATCH"],
        open(LOG, "w") as log,
        closing(Arena(log)) as arena,
    ):
        run = Run(arena, options)
        verdicts = run.corners(options.names[1:]) if is_corners else run.rows(options.names)
    if not verdicts:
        sys.exit(f"nothing is named {' '.join(options.names)}: see --help")
    run.print_notes()
    if options.chart:
        timed = [verdict for verdict in verdicts if verdict.ratio and verdict.target]
        shown = timed[:CHARTED_CORNERS] if is_corners else [v for v in timed if "-" not in v.id]
        options.chart.write_text(chart.draw(shown, report.machine()))
    sys.exit(any(verdict.status == "**failed**" for verdict in verdicts))


if __name__ == "__main__":
    main()
