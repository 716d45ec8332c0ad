"""The paired method: two sides take turns, and only the ratio within each pair counts."""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

A = TypeVar("A")
B = TypeVar("B")


def student_t(freedom: int) -> float:
    """The 97.5% quantile, by the Cornish-Fisher series. Within 0.1% from 4 degrees of freedom."""
    z = statistics.NormalDist().inv_cdf(0.975)
    terms = [
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    ]
    return sum(term / math.pow(freedom, power) for power, term in enumerate(terms))


@dataclass(frozen=True)
class Comparison:
    """Geometric means of each side and of their ratio, and the ratio's 95% interval."""

    ours: float
    theirs: float
    ratio: float
    low: float
    high: float

    def against(self, least: float = 0, most: float = math.inf) -> str:
        """A target is beaten or missed only if the whole interval lies on one side of it."""
        if self.high < least or self.low > most:
            return "missed"
        return "beaten" if self.low > least and self.high < most else "level"


def summarize(pairs: Sequence[tuple[float, float]]) -> Comparison:
    logs = [math.log(ours / theirs) for ours, theirs in pairs]
    mean = statistics.fmean(logs)
    margin = student_t(len(logs) - 1) * statistics.stdev(logs) / math.sqrt(len(logs))
    return Comparison(
        statistics.geometric_mean(ours for ours, _ in pairs),
        statistics.geometric_mean(theirs for _, theirs in pairs),
        math.exp(mean),
        math.exp(mean - margin),
        math.exp(mean + margin),
    )


def take_turns(ours: Callable[[], A], theirs: Callable[[], B], count: int) -> list[tuple[A, B]]:
    pairs = []
    for index in range(count):
        if index % 2 == 0:
            pairs.append((ours(), theirs()))
        else:
            first = theirs()
            pairs.append((ours(), first))
    return pairs


def compare(ours: Callable[[], float], theirs: Callable[[], float], count: int) -> Comparison:
    return summarize(take_turns(ours, theirs, count))
