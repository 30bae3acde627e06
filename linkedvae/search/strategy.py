"""The order in which a search spends its effort. Every count is fixed, so a seed decides the result."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.random import Generator

from linkedvae.learning.model import Model
from linkedvae.optics.goal import Goal
from linkedvae.optics.stack import Stack
from linkedvae.progress import Progress
from linkedvae.search import seeds
from linkedvae.search.improve import Polisher, refine, verify
from linkedvae.search.rules import Rules
from linkedvae.search.seeds import Candidate, distinct


@dataclass(frozen=True)
class Effort:
    spare_seeds: int  # beyond the number of designs wanted
    rounds: tuple[tuple[int, int], ...]  # Surrogate steps, and how many spare candidates are then solved.
    polishing: tuple[tuple[int, int], ...]  # Solver steps, and how many of the best candidates take them.
    fresh_seeds: int  # With no model, these are screened by the solver,
    fresh_polishing: tuple[tuple[int, int], ...]  # and polished so.


EFFORTS = {
    "fast": Effort(16, ((22, 2), (12, -4), (10, -8)), (), 80, ((8, 10), (16, 4))),
    "thorough": Effort(38, ((30, 6), (14, 0), (10, -6)), ((8, 4), (24, 2)), 200, ((10, 16), (16, 6), (30, 2))),
}


class StoppedError(Exception):
    """The caller asked for the best so far."""


@dataclass
class Search:
    goal: Goal
    rules: Rules
    wanted: int
    rng: Generator
    progress: Progress
    found: Callable[[list[Candidate]], None]  # Called with the best so far, each time that they change.
    stop: Callable[[], bool]
    solved: list[Candidate] = field(default_factory=list)
    solves: int = 0
    _done: int = 0
    _total: int = 1

    def _tick(self, doing: str) -> None:
        if self.solved and self.stop():
            raise StoppedError
        self._done += 1
        self.progress(min(self._done, self._total), self._total, doing)

    def best(self, count: int) -> list[Candidate]:
        return distinct(self.solved, count)

    def _keep(self, candidates: list[Candidate]) -> None:
        if new := [candidate for candidate in candidates if candidate not in self.solved]:
            self.solved += new
            self.found(self.best(self.wanted))

    def _verify(self, candidates: list[Candidate], accuracy: str = "standard") -> list[Candidate]:
        checked, unsolved = [c for c in candidates if c.solved], [c for c in candidates if not c.solved]
        finished = {}
        for place, candidate in verify(unsolved, self.goal, accuracy):
            finished[place] = candidate
            self._tick("Solving")
        self.solves += len(unsolved)
        return checked + [finished[place] for place in range(len(unsolved))]

    def _polish(self, stages: tuple[tuple[int, int], ...]) -> None:
        polishers = [Polisher(candidate, self.rules) for candidate in self.best(stages[0][1])] if stages else []
        for steps, count in stages:
            polishers = sorted(polishers, key=lambda polisher: polisher.best.error)[:count]
            for left in reversed(range(steps)):
                self.solves += Polisher.step(polishers, self.goal, left)
                self._keep([polisher.best for polisher in polishers])
                self._tick("Polishing")

    def with_model(self, model: Model, effort: Effort) -> None:
        guide, count = self.goal.on(model.wavelengths_nm), self.wanted + effort.spare_seeds
        same_grid = np.array_equal(self.goal.wavelengths_nm, model.wavelengths_nm)
        self._total = sum(steps + max(2, self.wanted + spare) for steps, spare in effort.rounds)
        self._total += sum(steps for steps, _ in effort.polishing)
        active = seeds.from_library(model.library, guide, self.rules, count)
        if same_grid and model.library.accuracy == "standard":
            self._keep([candidate for candidate in active if candidate.solved])
        if not self.rules.classes:
            decoded = seeds.from_vae(model, guide, self.rules, 16, self.rng) + seeds.fresh(
                model.stack, self.rules, count - len(active), self.rng
            )
            if decoded:
                errors = guide.error(model.surrogate.predict(np.array([c.mask for c in decoded])))
                decoded = [replace(c, error=float(error)) for c, error in zip(decoded, errors, strict=True)]
            active += distinct(decoded, max(2, count - len(active)))
        for steps, spare in effort.rounds:
            if not active:
                return
            refined = refine(model.surrogate, active, guide, self.rules, steps, lambda: self._tick("Searching"))
            refined = [c if c in self.solved else replace(c, solved=None) for c in refined]
            self._keep(self._verify(distinct(refined, max(2, self.wanted + spare))))
            if not same_grid:  # Later rounds correct the surrogate by the solver, on the surrogate's own grid.
                break
            active = self.best(max(2, self.wanted + spare))
        self._fill(refined)
        self._polish(effort.polishing)

    def _fill(self, spare: list[Candidate]) -> None:
        """Descents that meet in one shape leave places empty. Others take them."""
        chosen = self.best(self.wanted)
        if len(chosen) < self.wanted:
            leading = [replace(candidate, error=-1) for candidate in chosen]
            self._keep(self._verify(distinct(leading + spare, self.wanted)[len(chosen) :]))

    def without_model(self, stack: Stack, effort: Effort) -> None:
        count = max(effort.fresh_seeds, 3 * self.wanted) * (2 if self.rules.frees_stack else 1)
        kept = 2 * max(self.wanted, effort.fresh_polishing[0][1])
        self._total = count + kept + sum(steps for steps, _ in effort.fresh_polishing)
        screened = self._verify(seeds.fresh(stack, self.rules, count, self.rng), "draft")
        self._keep(self._verify([replace(candidate, solved=None) for candidate in distinct(screened, kept)]))
        self._polish(effort.fresh_polishing)
