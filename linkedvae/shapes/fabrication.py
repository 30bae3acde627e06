"""The minimum width and gap of a cell: measuring them, and repairing a cell that breaks them.

A phase has width b if a round brush of b pixels can paint it. As in Li et al., J. Opt. Soc. Am. B 41,
A161 (2024), the outermost pixels of a large feature are excused, so a square corner is no violation.
"""

from functools import cache

import numpy as np
from scipy import fft, ndimage

from linkedvae.optics.arrays import Array, BoolArray, FloatArray

_PLUS = ndimage.generate_binary_structure(2, 1)
# A pixel disc cannot always paint a slightly larger one, so this many larger brushes may help.
_BRUSH_ALLOWANCE = 10


@cache
def _brush(width: int, shape: tuple[int, int]) -> Array:
    centres = np.arange(width) - (width - 1) / 2
    disc = np.hypot(centres[:, None], centres) < width / 2
    return fft.rfft2((ndimage.binary_opening(disc, _PLUS) if width > 2 else disc).astype(np.float32), shape)


def _paintable(phase: BoolArray, width: int) -> BoolArray:
    """The morphological opening of `phase`."""
    shape = phase.shape[-2:]
    brush = _brush(width, shape)
    fits = fft.irfft2(fft.rfft2((~phase).astype(np.float32)) * brush.conj(), shape) < 0.5
    return fft.irfft2(fft.rfft2(fits.astype(np.float32)) * brush, shape) > 0.5


def _neighbours(phase: BoolArray) -> dict[tuple[int, int], BoolArray]:
    rows, columns = phase.shape[-2:]
    padded = np.pad(phase, [(0, 0)] * (phase.ndim - 2) + [(1, 1)] * 2, mode="wrap")
    steps = (-1, 0, 1)
    return {(r, c): padded[..., 1 + r : 1 + r + rows, 1 + c : 1 + c + columns] for r in steps for c in steps}


def _grown(phase: BoolArray) -> BoolArray:
    near = _neighbours(phase)
    return phase | near[0, 1] | near[0, -1] | near[1, 0] | near[-1, 0]


def _must_be_painted(phase: BoolArray) -> BoolArray:
    """`phase` less the flat edges and outer corners that lie within two pixels of its interior."""
    near = _neighbours(phase)
    edge = np.zeros_like(phase)
    for r in (-1, 1):
        edge |= ~(near[r, -1] | near[r, 0] | near[r, 1]) | ~(near[-1, r] | near[0, r] | near[1, r])
        for c in (-1, 1):
            edge |= ~(near[r, 0] | near[0, c] | near[r, c])
    interior = np.all(list(near.values()), axis=0)
    return phase & ~(edge & _grown(np.any(list(_neighbours(interior).values()), axis=0)))


def _violations(phase: BoolArray, width: int) -> BoolArray:
    return _must_be_painted(phase) & ~_paintable(phase, width)


def too_narrow(masks: BoolArray, width_px: int) -> BoolArray:
    """The pixels that lie in a width or a gap under `width_px`."""
    return np.logical_or(*_violations(np.stack([masks, ~masks]), width_px))


def is_buildable(masks: BoolArray, width_px: int) -> BoolArray:
    """Whether each mask has both phases, with no width or gap under `width_px`."""
    fill = masks.mean(axis=(-2, -1))
    return np.logical_and(~too_narrow(masks, width_px).any(axis=(-2, -1)), (fill > 0) & (fill < 1))


def smallest_features_px(mask: BoolArray) -> tuple[int, int]:
    """The narrowest solid and the narrowest gap, up to the cell's side."""

    def narrowest(phase: BoolArray) -> int:
        side, needed = min(phase.shape), _must_be_painted(phase)
        painted: list[BoolArray] = []
        for width in range(1, side + 1):
            while len(painted) < min(width - 1 + _BRUSH_ALLOWANCE, side):
                painted.append(_paintable(phase, len(painted) + 1))
            if (needed & ~np.any(painted[width - 1 :], axis=0)).any():
                return width - 1
        return side

    return narrowest(mask), narrowest(~mask)


def _shrink_until_buildable(phase: BoolArray, width: int) -> BoolArray:
    """Cut away what is too narrow and widen the gaps that are. Only removing pixels, it must end."""
    while True:
        phase = _paintable(phase, width)
        gaps = _violations(~phase, width)
        if not gaps.any():
            return phase
        while not (gaps & phase).any():
            gaps = _grown(gaps)
        phase = phase & ~gaps


def make_buildable(level_set: FloatArray, width_px: int) -> BoolArray | None:
    """A mask near `level_set > 0`, and as symmetric, that obeys the rule. None if only a blank cell would."""
    wanted = level_set > 0
    if is_buildable(wanted, width_px):
        return wanted
    start = wanted ^ too_narrow(wanted, width_px)
    repairs = [_shrink_until_buildable(start, width_px), ~_shrink_until_buildable(~start, width_px)]
    patterned = [mask for mask in repairs if mask.any() and not mask.all()]
    return min(patterned, key=lambda mask: abs(level_set)[mask != wanted].sum(), default=None)


def is_islands(phase: BoolArray) -> bool:
    """Whether no part of `phase` joins its own copy in another cell."""
    rows, columns = phase.shape
    labels = ndimage.label(np.tile(phase, (3, 3)), np.ones((3, 3)))[0].reshape(3, rows, 3, columns).swapaxes(1, 2)
    return bool((((labels == labels[1, 1]).sum(axis=(0, 1)) == 1) | ~phase).all())
