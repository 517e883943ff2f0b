"""A small random generator whose state the caller owns, so that threads reproduce exactly."""

import numpy as np
from numpy.typing import NDArray

from evenroute.kernels.jit import helper

Rng = NDArray[np.uint64]


def new_rng(*seed: int) -> Rng:
    """A generator for these non-negative numbers, such as the user's seed and a thread's index."""
    return np.array(np.random.SeedSequence(seed).generate_state(1, np.uint64))


@helper
def _draw(rng: Rng) -> np.int64:
    """32 random bits: the high half of a 64-bit linear congruential step (Knuth's constants)."""
    rng[0] = rng[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(rng[0] >> np.uint64(32))


@helper
def uniform(rng: Rng) -> float:
    """A float strictly between 0 and 1."""
    return float((_draw(rng) + 0.5) * 2.0**-32)


@helper
def below(rng: Rng, count: int) -> int:
    """An integer from 0 to `count` - 1, for `count` under 2**31."""
    return int(_draw(rng) * count >> 32)
