"""Moving a cell's edges downhill by L-BFGS. Every cell that it proposes is binary and obeys the rules.

The caller evaluates each proposal, with the surrogate or with the solver, and reports back.
"""

from collections import deque

import numpy as np

from linkedvae.optics.arrays import BoolArray, FloatArray
from linkedvae.optics.stack import Stack
from linkedvae.search.rules import Rules
from linkedvae.shapes.distortions import level_set
from linkedvae.shapes.fabrication import too_narrow
from linkedvae.shapes.masks import blur
from linkedvae.shapes.symmetry import highest_symmetry, symmetrise

_SMOOTHING_PX = 2.5  # Edges move together over about this length.
_FIRST_PX, _LEAST_PX, _MOST_PX = 1.0, 0.25, 2.0  # The furthest that any edge moves in one step.
_LENGTH_UNIT = 0.03  # A change in period or thickness by this share counts as one pixel.
_LENGTH_EASE = 0.05
_REDISTANCE_PX = 4.0
_HOLD_FADES = 0.7
_WITHIN_CLASS_PX = 1.5


class Descent:
    """The variables are a level set, in pixels, followed by the scaled logarithms of period and thickness."""

    def __init__(self, mask: BoolArray, stack: Stack, rules: Rules) -> None:
        self.mask, self.stack, self.loss = mask, stack, np.inf  # the best so far
        self._rules, self._symmetry = rules, highest_symmetry(mask, square=stack.is_square)
        self._is_free = np.array([rules.period_range_nm is not None, rules.thickness_range_nm is not None])
        self._point = np.append(level_set(mask), np.log([stack.period_nm[0], stack.thickness_nm]) / _LENGTH_UNIT)
        self._start, self._slope = self._field(self._point).copy(), np.zeros_like(self._point)
        self._trial = self._point, mask, stack
        self._history: deque[tuple[FloatArray, FloatArray, float]] = deque(maxlen=8)
        self._held = np.zeros(mask.shape)  # 1 where an edge has just met the feature rule
        self._reach, self._travelled = _FIRST_PX, 0.0

    def _field(self, point: FloatArray) -> FloatArray:
        return point[:-2].reshape(self.mask.shape)

    def _smoothed(self, slope: FloatArray) -> FloatArray:
        loose = 1 - self._held
        field = 2 * np.pi * _SMOOTHING_PX**2 * loose * blur(loose * self._field(slope), _SMOOTHING_PX)
        return np.append(field, _LENGTH_EASE * slope[-2:])

    def _direction(self) -> FloatArray:
        direction, shares = -self._slope, []
        for step, change, curvature in reversed(self._history):
            shares.append(step @ direction / curvature)
            direction = direction - shares[-1] * change
        direction = self._smoothed(direction)
        if self._history:
            _, change, curvature = self._history[-1]
            direction *= curvature / max(change @ self._smoothed(change), 1e-300)
        for (step, change, curvature), share in zip(self._history, reversed(shares), strict=True):
            direction += (share - change @ direction / curvature) * step
        return direction

    def _size(self, step: FloatArray) -> float:
        at_edges = self._field(step)[abs(self._field(self._point)) < 1]
        return float(max(abs(at_edges).max(initial=1e-300), abs(step[-2:]).max()))

    def _allowed(self, step: FloatArray) -> tuple[FloatArray, BoolArray, Stack] | None:
        """The step, held back around each place where it would break the feature rule."""
        lengths, here = self._point[-2:] + step[-2:], self._field(self._point)
        stack = self._rules.resized(self.stack, *np.exp(lengths * _LENGTH_UNIT))
        width, move = self._rules.width_px(stack, self.mask.shape), self._field(step)
        if width > self._rules.width_px(self.stack, self.mask.shape) and too_narrow(self.mask, width).any():
            return self._allowed(np.append(step[:-2], [0, step[-1]])) if step[-2] else None
        for spread in (0.3, 0.45, 0.7):
            field = here + move
            if self._rules.classes:
                field = field.clip(self._start - _WITHIN_CLASS_PX, self._start + _WITHIN_CLASS_PX)
            field = symmetrise(field, self._symmetry)
            narrow = too_narrow(field > 0, width)
            if not narrow.any():
                mask = field > 0
                reached = np.log([stack.period_nm[0], stack.thickness_nm]) / _LENGTH_UNIT
                point = np.append(field, lengths.clip(reached - 0.3, reached + 0.3))
                return (point, mask, stack) if mask.any() and not mask.all() and self._rules.has_tone(mask) else None
            sigma = max(spread * width, 1.0)
            held = np.clip(3 * 2 * np.pi * sigma**2 * blur(narrow, sigma), 0, 1)
            self._held, move = np.maximum(self._held, held), move * (1 - held)
        return None

    def propose(self) -> tuple[BoolArray, Stack]:
        """The next cell to evaluate. The first is the one that it started from."""
        if np.isfinite(self.loss):
            self._held *= _HOLD_FADES
            self._trial = self._point, self.mask, self.stack
            for _ in range(3):
                direction = self._direction()
                size = self._size(direction)
                wanted = np.clip(size, _LEAST_PX, self._reach) if self._history else self._reach
                if trial := self._allowed(direction * (wanted / size)):
                    self._trial = trial
                    break
                self._history.clear()
        return self._trial[1], self._trial[2]

    def report(self, loss: float, by_mask: FloatArray, by_period_nm: float = 0, by_thickness_nm: float = 0) -> bool:
        """Take the loss and gradient of the last proposal. Returns whether it is now the best."""
        point, mask, stack = self._trial
        edges = np.maximum(0, 1 - abs(self._field(point)) / 1.5) / 1.5
        by_lengths = np.array([by_period_nm * stack.period_nm[0], by_thickness_nm * stack.thickness_nm])
        slope = np.append(symmetrise(by_mask * edges, self._symmetry), by_lengths * _LENGTH_UNIT * self._is_free)
        step, change = point - self._point, slope - self._slope
        size, is_best = self._size(step), loss <= self.loss
        if np.isfinite(self.loss):
            if step @ change > 1e-3 * abs(step @ self._slope) and (mask != self.mask).any():
                self._history.append((step, change, float(step @ change)))
            if not is_best and size <= 1.01 * _LEAST_PX:  # Stuck: forget the curvature, and try a bolder step.
                self._history.clear()
                self._reach = _FIRST_PX
            else:
                self._reach = float(np.clip(1.6 * self._reach if is_best else size / 2, _LEAST_PX, _MOST_PX))
        if is_best:
            self._point, self._slope, self.mask, self.stack, self.loss = point, slope, mask, stack, loss
            self._travelled += size
            if self._travelled > _REDISTANCE_PX:
                self._point, self._travelled = np.append(level_set(mask), point[-2:]), 0.0
        return is_best
