"""The colour of a spectrum under daylight (CIE 1931 2°, D65), and colours as targets."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from types import ModuleType

import numpy as np
from numpy.typing import ArrayLike
from PIL import ImageColor

from linkedvae.errors import InputError
from linkedvae.optics.arrays import FloatArray
from linkedvae.optics.spectrum import CHANNELS
from linkedvae.optics.stack import wavelength_grid
from linkedvae.optics.target import channel_indices
from linkedvae.storage import Json

WHITE_XY = np.array([0.3127, 0.3290])
_WHITE = np.array([*WHITE_XY, 1 - WHITE_XY.sum()]) / WHITE_XY[1]
_GLARE = 0.005  # White light added before saturation is judged, so that a near-black cannot win.


@cache
def _science() -> ModuleType:
    with np.printoptions(), warnings.catch_warnings(action="ignore"):  # Importing it changes both.
        import colour
    return colour


def _observer(wavelengths_nm: FloatArray) -> FloatArray:
    table = _science().MSDS_CMFS["CIE 1931 2 Degree Standard Observer"]
    return np.array([np.interp(wavelengths_nm, table.wavelengths, column, 0, 0) for column in table.values.T]).T


def spans_visible(wavelengths_nm: FloatArray) -> bool:
    visible = np.sort(np.concatenate([[415, 685], wavelengths_nm.clip(415, 685)]))
    return bool(wavelengths_nm.min() <= 420 and wavelengths_nm.max() >= 680 and np.diff(visible).max() <= 25)


def _weights(wavelengths_nm: FloatArray) -> FloatArray:
    """`[wavelength, X Y Z]`, scaled so that a perfect mirror is white."""
    if not spans_visible(wavelengths_nm):
        raise InputError("A colour needs wavelengths from 420 to 680 nm at least, no more than 25 nm apart.")
    daylight = _science().SDS_ILLUMINANTS["D65"]
    points, place, repeats = np.unique(wavelengths_nm, return_inverse=True, return_counts=True)
    power = (np.interp(points, daylight.wavelengths, daylight.values) * np.gradient(points) / repeats)[place]
    weights = _observer(wavelengths_nm) * power[:, None]
    return weights / weights.sum(axis=0) * _WHITE


def tristimulus(wavelengths_nm: FloatArray, values: FloatArray) -> FloatArray:
    """`[..., channel, X Y Z]` from `[..., wavelength, channel]`."""
    return np.tensordot(values, _weights(wavelengths_nm), (-2, 0))


def chromaticity(xyz: FloatArray) -> FloatArray:
    lit = xyz + 1e-12 * _WHITE
    return lit[..., :2] / lit.sum(axis=-1, keepdims=True)


def spectral_locus() -> tuple[FloatArray, FloatArray]:
    """Wavelengths, and the tristimulus values of pure light at each."""
    wavelengths = np.arange(400.0, 701, 2)
    return wavelengths, _observer(wavelengths)


def difference(xyz: FloatArray, other: FloatArray) -> FloatArray:
    """ΔE2000."""
    science = _science()
    return science.delta_E(science.XYZ_to_Lab(xyz, WHITE_XY), science.XYZ_to_Lab(other, WHITE_XY), method="CIE 2000")


def to_hex(xyz: FloatArray) -> list[str]:
    """The nearest sRGB colour to each."""
    levels = np.rint(255 * _science().XYZ_to_sRGB(xyz.reshape(-1, 3)).clip(0, 1)).astype(np.uint8)
    return [f"#{level.tobytes().hex()}" for level in levels]


def _from_text(text: str) -> FloatArray:
    try:
        return _science().sRGB_to_XYZ(np.array(ImageColor.getrgb(text)[:3]) / 255)
    except (ValueError, TypeError, AttributeError):
        raise InputError(f"{text!r} is not a colour. Write it as #rrggbb, or by its CSS name.") from None


def _uniform(xyz: FloatArray) -> FloatArray:
    """CIE 1976 u′v′."""
    return xyz[..., :2] * (4, 9) / (xyz @ (1, 15, 3))[..., None]


def _purest(xyz: FloatArray) -> FloatArray:
    """The pure colour or purple of the same hue."""
    locus = spectral_locus()[1]
    ends = locus[[0, -1]] / locus[[0, -1]].sum(axis=1, keepdims=True)
    rim = np.concatenate([locus, np.linspace(ends[0], ends[1], 100)])
    hue, around = (_uniform(colours) - _uniform(_WHITE) for colours in (xyz + 1e-9 * _WHITE, rim))
    if np.hypot(*hue) < 0.005:
        raise InputError("Grey has no hue to saturate. Pick a colour.")
    return rim[np.argmax(around @ hue / np.hypot(*around.T))]


@dataclass(frozen=True, eq=False, init=False)
class ColourTarget:
    """A colour for some channels, such as `{"R": "#c04020"}` or `{"Rs": "teal", "Rp": "gold"}`.

    Its error is ΔE2000. With `saturated`, only the hue counts, and the error is the distance in u′v′ from
    that hue's pure colour. Over several channels, the error is the root mean square.
    """

    colours: Mapping[str, str]
    saturated: bool
    wavelengths_nm: FloatArray
    xyz: FloatArray  # for each of `colours`

    def __init__(
        self, colours: Mapping[str, str], saturated: bool = False, wavelengths_nm: ArrayLike | None = None
    ) -> None:
        if not isinstance(colours, Mapping) or not colours:
            raise InputError("The target is empty: give a colour for a channel, such as {'R': '#c04020'}.")
        named = dict(sorted((CHANNELS[i], text) for name, text in colours.items() for i in channel_indices(name)))
        xyz = np.array([_purest(_from_text(text)) if saturated else _from_text(text) for text in named.values()])
        vars(self).update(
            colours=named, saturated=bool(saturated), wavelengths_nm=wavelength_grid(wavelengths_nm), xyz=xyz
        )
        _ = self._matching

    @property
    def error_name(self) -> str:
        return "Δu′v′" if self.saturated else "ΔE2000"

    @cached_property
    def _matching(self) -> FloatArray:
        return _weights(self.wavelengths_nm)

    @property
    def channels(self) -> list[int]:
        return [CHANNELS.index(name) for name in self.colours]

    def _seen(self, values: FloatArray) -> FloatArray:
        return np.tensordot(values[..., self.channels], self._matching, (-2, 0))

    def _squared(self, xyz: FloatArray) -> FloatArray:
        if self.saturated:
            return ((_uniform(xyz + _GLARE * _WHITE) - _uniform(self.xyz)) ** 2).sum(axis=-1)
        return difference(xyz, self.xyz) ** 2

    def error(self, values: FloatArray) -> FloatArray:
        return np.sqrt(self._squared(self._seen(values)).mean(axis=-1))

    def loss(self, values: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The squared error, and its gradient by `values`."""
        steps = 1e-6 * np.vstack([np.zeros(3), np.eye(3)]).reshape(4, *[1] * (values.ndim - 1), 3)
        squared = self._squared(self._seen(values) + steps)
        gradient = np.zeros(values.shape)
        slopes = np.moveaxis(squared[1:] - squared[0], 0, -2) / (1e-6 * len(self.colours))
        gradient[..., self.channels] = self._matching @ slopes
        return squared[0].mean(axis=-1), gradient

    @property
    def is_unpolarised(self) -> bool:
        wanted = dict(zip(self.colours, map(tuple, self.xyz), strict=True))
        return all(wanted.get(f"{kind}s") == wanted.get(f"{kind}p") for kind in "RT")

    def turned(self) -> "ColourTarget":
        """With s and p exchanged."""
        colours = {CHANNELS[CHANNELS.index(name) ^ 1]: text for name, text in self.colours.items()}
        return ColourTarget(colours, self.saturated, self.wavelengths_nm)

    def on(self, grid_nm: FloatArray) -> "ColourTarget":
        is_same = np.array_equal(grid_nm, self.wavelengths_nm)
        return self if is_same else ColourTarget(self.colours, self.saturated, grid_nm)

    def to_json(self) -> Json:
        return {"colours": self.colours, "saturated": self.saturated, "wavelengths_nm": self.wavelengths_nm.tolist()}
