"""Whether a sweep chooses as well as trying everything would."""

import statistics
import subprocess
from collections.abc import Iterator

from .paired import summarize
from .placements import are_alike
from .product import BUILD, default_plan, sweep
from .table import Options, Row, interval


def over_exhaustive(options: Options) -> Iterator[Row]:
    sweeps = [sweep("--no-cache") for _ in range(options.pairs)]
    close = []
    close_in_placement = []  # The host had put the vCPUs alike for the sweep and for its judging.
    for access in default_plan():
        chosen = ["{workers}:{variant}".format(**each.result(access)["configuration"])
                  for each in sweeps]
        output = subprocess.check_output([BUILD / "exhaustive", access, *chosen], text=True)
        (of_best, best), *lines = map(str.split, output.splitlines())
        turns = [[float(word) for word in line] for line in lines]
        each = [summarize(list(zip(rates[1::2], rates[2::2]))) for rates in turns]
        found = summarize([(one.ours, one.theirs) for one in each])
        worst = min(one.ratio for one in each)
        # Sweeps that chose alike are judged together, which leaves less noise in each one's ratio.
        for choice, made, rates in zip(chosen, sweeps, turns):
            alike = [one.ratio for one, its in zip(each, chosen) if its == choice]
            close.append(choice == best or statistics.geometric_mean(alike) >= 0.97)
            own = made.result(access)["measurement"]["host_placement"] or {}
            if all(are_alike(own, own | {"latency": then}) for then in (float(of_best), rates[0])):
                close_in_placement.append(close[-1])
        yield Row(
            f"{access}: the sweep's choice",
            f"{found.ours / 1e9:.1f} GB/s; the worst of {len(each)} has {worst:.2f}",
            f"{found.theirs / 1e9:.1f} GB/s, `{best}`",
            interval(found),
            ">= 0.97",
            found.against(least=0.97),
        )
    for what, judged in (("in any placement", close), ("in their own", close_in_placement)):
        verdict = "met" if judged and statistics.fmean(judged) >= 0.95 else "missed"
        ours = f"{sum(judged)} of {len(judged)}"
        yield Row(f"choices within 3%, {what}", ours, "", "", ">= 95%", verdict)
