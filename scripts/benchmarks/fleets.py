"""How `fleet report` scales."""

import json
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .paired import summarize, take_turns
from .product import BINARY, Sweep, run, sweep
from .table import Options, Row, interval


def many_nodes(options: Options) -> Iterator[Row]:
    report = sweep("--no-cache").report
    chance = random.Random(1)
    with tempfile.TemporaryDirectory() as name:
        for count in (1000, 10000):
            (Path(name) / str(count)).mkdir()
            for at in range(count):
                results = [
                    each | {"value": each["value"] * chance.gauss(1, 0.02)}
                    for each in report["results"]
                ]
                node = report | {"host": f"node{at}", "results": results}
                (Path(name) / str(count) / f"{at}.json").write_text(json.dumps(node, indent=2))

        def judged(count: int) -> Sweep:
            outputs = [f"--output={name}/out.{kind}" for kind in ("html", "prom", "hosts")]
            command = [BINARY, "fleet", "report", f"{name}/{count}", "--json", *outputs]
            return run(command, (0, 1, 3))

        pairs = take_turns(lambda: judged(10000), lambda: judged(1000), options.pairs)
    what = "`fleet report` of 10,000 nodes, to four formats"
    found = summarize([(many.seconds, few.seconds) for many, few in pairs])
    yield Row(f"{what}: time", f"{found.ours:.2f} s", f"{found.theirs:.2f} s, 1,000 nodes",
              interval(found, 1), "<= 12", found.against(most=12))
    peak = max(many.peak_resident_bytes for many, _ in pairs) / 2**20
    yield Row(f"{what}: memory", f"{peak:.0f} MiB", "", "", "< 500 MiB",
              "met" if peak < 500 else "missed")
