"""Keeps both sides of a pair in one of a guest's placements."""

from collections.abc import Callable
from typing import Any, TypeVar

from .product import BUILD, Sweep, run

T = TypeVar("T")
Placement = dict[str, Any]  # As in a report. Empty if it is not known.


def placement_now() -> Placement:
    return run([str(BUILD / "placement")]).report


def are_alike(one: Placement, other: Placement) -> bool:
    if not one.get("latency") or not other.get("latency"):
        return True
    same_cores: bool = one["shares_cores"] == other["shares_cores"]
    return same_cores and 0.5 < one["latency"] / other["latency"] < 2


def placed_pairs(
    ours: Callable[[], Sweep], name: str, theirs: Callable[[], T], count: int
) -> list[tuple[float, T]]:
    """Takes turns, and leaves out a pair if the host moved the vCPUs, whatever its values."""
    pairs: list[tuple[float, T]] = []
    for turn in range(10 * count):
        first = ours() if turn % 2 == 0 else None
        before = placement_now()
        peers = theirs()
        after = placement_now()
        result = (first or ours()).result(name)
        own = result["measurement"]["host_placement"] or {}
        if are_alike(own, before) and are_alike(own, after):
            pairs.append((result["value"], peers))
        if len(pairs) == count:
            return pairs
    raise RuntimeError("the host moves the vCPUs too often to pair runs")
