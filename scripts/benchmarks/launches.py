"""An empty launch on all the workers, beside OpenMP, oneTBB and a bare cache line."""

from collections.abc import Iterator

from .paired import summarize, take_turns
from .product import default_plan, run_peer, sweep
from .table import Options, Row, interval

PEERS = {
    "openmp": ("an empty OpenMP region", 1.0),
    "tbb": ("oneTBB's `parallel_for`", 1.0),
    "line": ("a bare cache-line round trip", 1.3),
    "queue": ("a bare ring and counter", None),
}


def empty_launch(options: Options) -> Iterator[Row]:
    cpus = [str(cpu) for cpu in default_plan()["read"]["shapes"][0]["cpus"]]
    if len(cpus) < 2:
        yield Row("empty launch", "", "", "", "", "skipped: it needs two CPUs")
        return

    def ours() -> float:
        run = sweep("--probe", "launch", "--no-cache", "--budget", "2s")
        return run.value("round-trip-dispatcher")

    def theirs() -> dict[str, float]:
        return {peer: run_peer("launch_peers", peer, *cpus)[0] for peer in PEERS}

    # A host may move a guest's CPUs further apart at any moment, so this takes more pairs.
    pairs = take_turns(ours, theirs, 2 * options.pairs)
    for peer, (name, most) in PEERS.items():
        found = summarize([(launch, peers[peer]) for launch, peers in pairs])
        yield Row(
            f"empty launch, workers: {len(cpus)}",
            f"{found.ours * 1e9:.0f} ns",
            f"{found.theirs * 1e9:.0f} ns, {name}",
            interval(found),
            f"<= {most:.2f}" if most else "",
            found.against(most=most) if most else "",
        )
