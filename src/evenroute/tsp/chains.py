"""Lin-Kernighan chains whose step is a sequential 3-opt move, and double-bridge kicks.

A step removes the edges (t1, t2), (t3, t4), (t5, t6) and adds (t2, t3), (t4, t5), (t6, t1). If no
step shortens the tour, the most promising one is made and the chain goes on from (t1, t6). Steps
include moving a stretch without turning it round, which is all that asymmetric costs allow.
"""

import numpy as np

from evenroute.core.arrays import Ints, Records
from evenroute.kernels.jit import helper, int64, kernel, routine
from evenroute.kernels.rng import Rng, below
from evenroute.tsp.circuit import NONE, Circuit, leg
from evenroute.tsp.ring import JOURNAL_SIZE, Ring, ahead, beside, flip, take_back

#: Per node: the stack of nodes to try, whether it is on that stack, and the last chain to use it.
MARKS = np.dtype([("stack", np.int64), ("waiting", np.int64), ("chain", np.int64)])
STATE = np.dtype(
    [
        ("length", np.float64),
        ("best", np.float64),
        # A kicked tour is kept if it is at most this much longer than the best.
        ("slack", np.float64),
        ("waiting", np.int64),
        ("chain", np.int64),
        ("kicks", np.int64),
        # The nodes t1 to t6 of each step of the current chain, or the cuts of a kick.
        ("trail", np.int64, (64,)),
    ]
)

_DEPTH = 6
_WALK = 25
#: Gains below this share of the circuit's ceiling, which no sum much exceeds, are rounding noise.
_NOISE = 1e-13


@helper
def _wake(marks: Records, state: Records, node: int) -> None:
    if not marks[node].waiting:
        marks[node].waiting = 1
        marks[state[0].waiting].stack = node
        state[0].waiting += 1


@helper
def _best_step(
    circuit: Circuit, near: Records, ring: Ring, marks: Records, now: int, t1: int, t2: int,
    gain: float, noise: float,
) -> tuple[int, int, int, int, float, float]:  # fmt: skip
    """(t3, t4, t5, t6, gain before closing, gain after), given the `gain` with (t1, t2) removed.

    This is the first step that shortens the tour, else the one with most gain before closing.
    """
    way = 1 if beside(ring, t1, int64(1)) == t2 else -1
    best = (NONE, NONE, NONE, NONE, 0.0, 0.0)
    for i in range(near.shape[1]):
        t3, gain1 = near[t2, i].node, gain - near[t2, i].cost
        if gain1 <= noise:
            break
        span = ahead(ring, t2, t3, way)
        if t3 == t1 or span == 1:
            continue
        for turn in range(-1, 2, 2):
            t4 = beside(ring, t3, turn * way)
            if circuit.nodes[t3].mate == t4:
                continue
            gain2 = gain1 + leg(circuit, t3, t4)
            closed = gain2 - leg(circuit, t4, t1) if turn < 0 else 0.0
            if closed > noise:
                return t3, t4, t1, t4, gain2, closed  # A 2-opt move: its second flip is void.
            for j in range(near.shape[1]):
                t5, gain3 = near[t4, j].node, gain2 - near[t4, j].cost
                if gain3 <= noise:
                    break
                at = ahead(ring, t2, t5, way)
                if t5 == t1 or at == span or at == span + 2 * turn or (turn > 0 and at > span):
                    continue
                # After a turn back only one side of t5 closes to a tour; otherwise both do.
                low = 1 if at < span and (turn < 0 or at == 0) else -1
                for side in range(low, 2 if at < span else 0, 2):
                    t6 = beside(ring, t5, side * way)
                    if circuit.nodes[t5].mate == t6:
                        continue
                    gain4 = gain3 + leg(circuit, t5, t6)
                    closed = gain4 - leg(circuit, t6, t1)
                    if closed > noise:
                        return t3, t4, t5, t6, gain4, closed
                    fresh = marks[t5].chain != now or marks[t6].chain != now
                    if fresh and gain4 - near[t6, 0].cost > 0 and gain4 > best[4]:
                        best = (t3, t4, t5, t6, gain4, 0.0)
    return best


@routine
def _make_step(ring: Ring, t1: int, t2: int, t3: int, t4: int, t5: int, t6: int) -> None:
    way = 1 if beside(ring, t1, int64(1)) == t2 else -1
    if beside(ring, t4, way) == t3:
        flip(ring, t1, t2, t4)
        flip(ring, t1, t4, t6)
    elif beside(ring, t5, way) == t6:
        flip(ring, t1, t2, t3)
        flip(ring, t1, t3, t6)
        flip(ring, t3, t5, t2)
    else:
        flip(ring, t1, t2, t6)
        flip(ring, t2, t5, t3)


@helper
def _chain(
    circuit: Circuit, near: Records, ring: Ring, marks: Records, state: Records, t1: int, t2: int
) -> bool:
    """Try a chain that starts by removing (t1, t2), and keep it if it shortens the tour."""
    now, mark = state[0], ring.journal[0]
    now.chain += 1
    gain, noise = leg(circuit, t1, t2), _NOISE * circuit.ceiling
    for depth in range(_DEPTH):
        step = _best_step(circuit, near, ring, marks, now.chain, t1, t2, gain, noise)
        t3, t4, t5, t6, gain, closed = step
        if t3 == NONE or (closed == 0 and depth == _DEPTH - 1):
            break
        _make_step(ring, t1, t2, t3, t4, t5, t6)
        for i, node in enumerate((t1, t2, t3, t4, t5, t6)):
            now.trail[6 * depth + i] = node
            marks[node].chain = now.chain
        if closed > 0:
            now.length -= closed
            for i in range(6 * depth + 6):
                _wake(marks, state, now.trail[i])
            return True
        t2 = t6
    take_back(ring, mark)
    return False


@routine
def _kick(
    circuit: Circuit, near: Records, ring: Ring, marks: Records, state: Records, rng: Rng
) -> None:
    """Cut the tour at four places near each other, and turn A B C D into A D C B."""
    size, cuts, forward = len(ring.order), state[0].trail, int64(1)
    node = below(rng, size)
    for count in range(4):
        for _ in range(1 + below(rng, int64(_WALK))):
            step = near[node, below(rng, near.shape[1])]
            node = step.node if step.cost < np.inf else node
            node = beside(ring, node, 2 * below(rng, int64(2)) - 1)
        if circuit.nodes[node].mate == beside(ring, node, forward):
            node = beside(ring, node, forward)
        at = count
        while at > 0 and ring.place[cuts[at - 1]] >= ring.place[node]:
            if cuts[at - 1] == node:
                return
            cuts[at] = cuts[at - 1]
            at -= 1
        cuts[at] = node
    for i in range(4):
        cuts[4 + i] = beside(ring, cuts[i], forward)
    for i in range(8):
        a, b = cuts[i & 3], cuts[4 + ((i + 2 * (i >> 2)) & 3)]
        state[0].length += leg(circuit, a, b) * (1.0 if i >= 4 else -1.0)
        _wake(marks, state, cuts[i])
    flip(ring, cuts[0], cuts[4], cuts[3])
    flip(ring, cuts[0], cuts[3], cuts[6])
    flip(ring, cuts[3], cuts[2], cuts[5])
    flip(ring, cuts[2], cuts[1], cuts[4])


@kernel
def iterate(
    circuit: Circuit, near: Records, ring: Ring, marks: Records, state: Records, rng: Rng,
    best: Ints, chains: int,
) -> None:  # fmt: skip
    """Descend, kick and descend again, until the kicks are spent or `chains` chains are tried.

    The shortest tour is kept in `best`. A later call carries on where this one stopped.
    """
    now = state[0]
    last_chain, kept = now.chain + chains, now.length
    while now.chain < last_chain or (ring.journal[0] and now.chain < last_chain + chains):
        if now.waiting:
            now.waiting -= 1
            t1 = marks[now.waiting].stack
            marks[t1].waiting = 0
            for way in range(-1, 2, 2):
                t2 = beside(ring, t1, way)
                free = circuit.nodes[t1].mate != t2
                if free and _chain(circuit, near, ring, marks, state, t1, t2):
                    break
            if ring.journal[0] > JOURNAL_SIZE - 8 * _DEPTH:
                ring.journal[0], kept = 0, now.length  # Too much to undo: go on from here.
            continue
        if now.length > kept and now.length > now.best + now.slack:
            take_back(ring, int64(0))
            now.length = kept
        ring.journal[0], kept = 0, now.length
        if now.length < now.best - _NOISE * circuit.ceiling:
            now.best = now.length
            for i in range(len(best)):
                best[i] = ring.order[i]
        if now.kicks == 0 or now.chain >= last_chain:
            return
        now.kicks -= 1
        _kick(circuit, near, ring, marks, state, rng)
    ring.journal[0] = 0
