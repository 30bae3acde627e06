"""Improving many candidates in step: quickly through the surrogate, or truly through the solver."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from linkedvae.optics.arrays import FloatArray
from linkedvae.optics.goal import Goal
from linkedvae.search.descent import Descent, Proposal
from linkedvae.search.rules import Rules
from linkedvae.search.seeds import Candidate
from linkedvae.solvers import adjoint, pool
from linkedvae.solvers.light import Light
from linkedvae.solvers.rcwa import Problem

if TYPE_CHECKING:
    from linkedvae.learning.surrogate import Surrogate

_CHECK_EVERY = 4


def refine(
    surrogate: "Surrogate", candidates: list[Candidate], goal: Goal, rules: Rules, steps: int, tick: Callable[[], None]
) -> list[Candidate]:
    """Descend on the surrogate's *change* from each candidate's known spectrum, which cancels most of its error."""
    descents = [Descent(candidate.mask, candidate.stack, rules) for candidate in candidates]
    predicted = surrogate.predict(np.array([candidate.mask for candidate in candidates]))
    known = np.array([c.solved.values if c.solved else p for c, p in zip(candidates, predicted, strict=True)])
    offset = known - surrogate.glance(np.array([candidate.mask for candidate in candidates]))

    def loss(values: FloatArray) -> tuple[FloatArray, FloatArray]:
        return goal.loss(values + offset)

    for _ in range(steps):
        losses, slopes = surrogate.pull_back(np.array([descent.propose().fill for descent in descents]), loss)
        for descent, value, slope in zip(descents, losses, slopes, strict=True):
            descent.report(float(value), slope)
        tick()
    errors = goal.error(surrogate.predict(np.array([descent.best.mask for descent in descents])) + known - predicted)
    return [
        start
        if (descent.best.mask == start.mask).all() and start.solved
        else Candidate(descent.best.mask, start.stack, float(error))
        for start, descent, error in zip(candidates, descents, errors, strict=True)
    ]


def _solve(job: tuple[Candidate, Goal, str]) -> Candidate:
    candidate, goal, accuracy = job
    solution = Problem(Light(candidate.stack, goal.wavelengths_nm), accuracy).solve(candidate.mask)
    return Candidate(candidate.mask, candidate.stack, float(goal.error(solution.values)), solution)


def verify(candidates: list[Candidate], goal: Goal, accuracy: str = "standard") -> Iterator[tuple[int, Candidate]]:
    """Each candidate's place, and the candidate with the solver's word on it, as they finish."""
    return pool.as_finished(_solve, [(candidate, goal, accuracy) for candidate in candidates])


def _gradient(job: tuple[Proposal, Goal]) -> adjoint.Gradient:
    proposal, goal = job
    return adjoint.gradient(proposal.fill, goal.loss, proposal.stack, goal.wavelengths_nm)


class Polisher:
    """Descends on the solver's own gradient. `best` is at every moment a solved candidate, no worse than the first."""

    def __init__(self, candidate: Candidate, rules: Rules) -> None:
        self.best, self._descent = candidate, Descent(candidate.mask, candidate.stack, rules)
        self._checked = self._descent.best

    @staticmethod
    def step(polishers: list["Polisher"], goal: Goal, steps_left: int) -> int:
        """Now and then, and near the end, the binary masks are solved too. Returns the number of solves."""
        jobs = [(polisher._descent.propose(), goal) for polisher in polishers]
        for place, found in pool.as_finished(_gradient, jobs, alone=len(jobs) == 1):
            polishers[place]._descent.report(found.loss, found.by_mask, found.by_period_nm, found.by_thickness_nm)
        return len(jobs) + (Polisher.check(polishers, goal) if steps_left % _CHECK_EVERY == 0 or steps_left < 3 else 0)

    @staticmethod
    def check(polishers: list["Polisher"], goal: Goal) -> int:
        moved = [polisher for polisher in polishers if polisher._descent.best is not polisher._checked]
        for place, solved in verify([Candidate(p._descent.best.mask, p._descent.best.stack) for p in moved], goal):
            polisher = moved[place]
            polisher.best, polisher._checked = min(polisher.best, solved, key=lambda c: c.error), polisher._descent.best
        return len(moved)
