"""Spectra in from any table, and out as CSV."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from linkedvae import storage
from linkedvae.errors import AmbiguousFileError, FileError, InputError
from linkedvae.files.cells import MAX_TABLE_BYTES, read_sheet
from linkedvae.files.headings import TO_NM, Heading, read_heading
from linkedvae.files.source import Source, load
from linkedvae.files.table import Column, Table, find_table
from linkedvae.optics.arrays import FloatArray
from linkedvae.optics.material import Material
from linkedvae.optics.resampling import resample_curve
from linkedvae.optics.spectrum import CHANNELS, Solution, Spectrum
from linkedvae.optics.stack import wavelength_grid
from linkedvae.optics.target import NOISE, Target, channel_indices
from linkedvae.storage import PathLike

SCALES = {
    "fraction": lambda x: x,
    "percent": lambda x: x / 100,
    "absorbance": lambda x: 10.0 ** -x.clip(-9),
    "dB": lambda x: 10.0 ** (x.clip(max=90) / 10),
}
_REPEATABILITY = 0.02  # Readings of one wavelength that differ by more are different runs.


@dataclass(frozen=True)
class Reading:
    """A file as a target, with sentences that say how it was read."""

    target: Target
    notes: tuple[str, ...]


def _heading(table: Table, column: Column) -> Heading:
    """The nearest headings that say anything. Two bare columns may be named further up, on lines of their own."""
    readings = [read_heading(" ".join(column.headings[:rows])) for rows in range(1, 4)]
    is_first = column is table.columns[0]
    if len(table.columns) == 2:
        lines = (re.sub(r"(?i)^\W*[xy][ _-]?(?:units?|axis|label)\W*", "", " ".join(row)) for row in table.preamble)
        short = (
            heading for heading in map(read_heading, lines) if heading.word_count <= 2 and not heading.polarisation
        )
        readings += [h for h in short if (h.units and not h.quantity if is_first else h.quantity != "absorbed")]
    found = next((h for h in readings if h.quantity or h.names_axis or h.is_weight), None)
    found = (
        next((h for h in readings if h.units), None) if found is None or (is_first and not found.names_axis) else found
    )
    return found or readings[0]


def _wavelengths(table: Table, column: Column, unit: str | None, grid: FloatArray) -> tuple[FloatArray, str]:
    values = table.values(column)
    if not (np.isfinite(values) & (values > 0))[~np.isnan(values)].all():
        raise FileError(f"{table.name}: {column.name!r} should hold wavelengths, but not all are positive and finite.")
    if unit is not None and (unit := {u.lower(): u for u in TO_NM}.get(re.sub("[µμ]", "u", unit.lower()))) is None:
        raise InputError(f"unit must be one of {', '.join(TO_NM)}.")
    stated = (unit,) if unit else _heading(table, column).units
    with np.errstate(over="ignore"):
        converted = {name: TO_NM[name](values).round(9) for name in stated or ("nm", "um", "m", "Hz", "eV")}
    middle = np.log(np.median(grid))
    likely = sorted(converted, key=lambda name: abs(np.log(np.nanmedian(converted[name]) + 1e-300) - middle))
    fitting = [u for u in likely if np.nanmin(converted[u]) <= grid.max() and np.nanmax(converted[u]) >= grid.min()]
    if len(fitting) > 1 or (fitting == ["eV"] and not stated):
        raise AmbiguousFileError(f"{table.name} does not give the unit of {column.name!r}.", "unit", tuple(TO_NM))
    name = (fitting or likely)[0]
    if not fitting:
        raise FileError(
            f"{table.name} covers {np.nanmin(converted[name]):.4g}–{np.nanmax(converted[name]):.4g} nm, "
            f"and none of {grid.min():g}–{grid.max():g} nm."
        )
    return converted[name], name


def _axes(table: Table) -> list[Column]:
    headings = [(column, _heading(table, column)) for column in table.columns]
    named = [column for column, heading in headings if heading.names_axis]
    return (
        named
        or [column for column, heading in headings if heading.units and not heading.quantity][:1]
        or table.columns[:1]
    )


def _channels(table: Table, others: list[Column], channel: str | None, column: str | int | None) -> dict[int, Column]:
    """The column that fills each channel."""
    choices = tuple(f"{other.number}: {other.name}" for other in others)
    if column is not None:
        wanted = str(column).strip().lower()
        named = [
            o
            for o, choice in zip(others, choices, strict=True)
            if wanted in (str(o.number), o.name.lower(), choice.lower())
        ]
        if len(named) != 1:
            raise AmbiguousFileError(f"{table.name} has no single column {column!r}.", "column", choices)
        others = named
    headings = [(other, _heading(table, other)) for other in others]
    if not any(heading.quantity in ("R", "T") for _, heading in headings):
        headings = [(o, replace(h, quantity="T") if h.quantity == "absorbance" else h) for o, h in headings]
    asked = channel_indices(channel) if channel is not None else range(4)
    found: dict[int, Column] = {}
    for index in asked:
        claims = [
            (o, h)
            for o, h in headings
            if h.quantity in ("R", "T") and index in channel_indices(h.quantity + h.polarisation)
        ]
        claims = [(o, h) for o, h in claims if h.polarisation] or claims
        # "Ts" outranks "Ts_all_orders", but "T before" and "T after" are rivals.
        claims = [
            (o, h) for o, h in claims if o.headings and o.headings[0].lower() == CHANNELS[index].lower()
        ] or claims
        if len(claims) > 1:
            raise AmbiguousFileError(f"{table.name} has several columns of {CHANNELS[index][0]}.", "column", choices)
        found |= {index: claims[0][0]} if claims else {}
    if found:
        return found
    unnamed = [o for o, h in headings if h.quantity not in ("R", "T") and not h.is_weight and not h.units]
    if not unnamed:
        raise FileError(f"{table.name} has no column of {channel or 'reflectance or transmittance'}.")
    if len(unnamed) > 1:
        raise AmbiguousFileError(f"{table.name} does not say which column is the spectrum.", "column", choices)
    if channel is None:
        raise AmbiguousFileError(f"{table.name} does not say what it measures.", "channel", ("R", "T", *CHANNELS))
    return dict.fromkeys(asked, unnamed[0])


def _scales(table: Table, values: dict[int, FloatArray], columns: list[Column]) -> dict[int, str]:
    """By column number. Unmarked columns share one scale, which their largest value gives away."""
    scales = {}
    for column in columns:
        heading = _heading(table, column)
        marked = any(cell.endswith("%") for cell in column.cells)
        scales[column.number] = (
            "absorbance" if heading.quantity == "absorbance" else "percent" if marked else heading.scale or ""
        )
    top = {kind: max(np.nanmax(values[n]) for n in scales if scales[n] == kind) for kind in set(scales.values())}
    in_cells = any(cell.endswith("%") for column in columns for cell in column.cells)
    if 1 + NOISE < top.get("", 0) < 3 or (0 < top.get("percent", 0) <= 1 and not in_cells):
        problem = f"{table.name} could be in fractions or in percent: its largest value is {max(top.values()):g}."
        raise AmbiguousFileError(problem, "scale", tuple(SCALES))
    return {number: scale or ("percent" if top[""] >= 3 else "fraction") for number, scale in scales.items()}


def _on_grid(table: Table, wavelengths: FloatArray, values: FloatArray, grid: FloatArray) -> FloatArray:
    present = ~np.isnan(wavelengths)
    points, place = np.unique(wavelengths[present], return_inverse=True)
    low, high = np.full((2, len(points)), np.nan)
    np.fmin.at(low, place, values[present])
    np.fmax.at(high, place, values[present])
    if (differing := points[high - low > _REPEATABILITY]).size:
        raise FileError(
            f"{table.name} has several different values at {differing[0]:g} nm, as from a sweep or several runs. "
            "Keep only the rows of the run that you mean."
        )
    return resample_curve(points, (low + high) / 2, grid)


def read_spectrum(
    source: Source,
    channel: str | None = None,
    *,
    wavelengths_nm: ArrayLike | None = None,
    unit: str | None = None,
    scale: str | None = None,
    column: str | int | None = None,
    sheet: str | None = None,
) -> Reading:
    """Read a text table or .xlsx onto a grid. The keywords settle what the file leaves open."""
    file, grid = load(source, MAX_TABLE_BYTES), wavelength_grid(wavelengths_nm)
    if scale not in (None, *SCALES):
        raise InputError(f"scale must be one of {', '.join(SCALES)}, not {scale!r}.")
    table = find_table(file.name, read_sheet(file, sheet))
    axes = _axes(table)
    others = [other for other in table.columns if not any(other is axis for axis in axes)]
    channels = _channels(table, others, channel, column)
    columns = list({chosen.number: chosen for chosen in channels.values()}.values())
    raw = {chosen.number: table.values(chosen) for chosen in columns}
    scales = dict.fromkeys(raw, scale) if scale else _scales(table, raw, columns)
    values, weights, notes = np.full((len(grid), 4), np.nan), np.ones((len(grid), 4)), []
    for chosen in columns:
        axis = max((axis for axis in axes if axis.number < chosen.number), key=lambda a: a.number, default=axes[0])
        wavelengths, axis_unit = _wavelengths(table, axis, unit, grid)
        fractions = SCALES[scales[chosen.number]](raw[chosen.number])
        filled = [index for index, owner in channels.items() if owner is chosen]
        curve = _on_grid(table, wavelengths, fractions, grid)
        if (outside := np.flatnonzero((curve < -NOISE) | (curve > 1 + NOISE))).size:
            problem = (
                f"{table.name}: read as {scales[chosen.number]}, {chosen.name!r} is {curve[outside[0]]:.3g} at "
                f"{grid[outside[0]]:g} nm, outside 0 to 1."
            )
            raise FileError(problem) if scale else AmbiguousFileError(problem, "scale", tuple(SCALES))
        values[:, filled] = curve[:, None]
        names = " and ".join(CHANNELS[index] for index in filled)
        notes.append(f"{names}: {chosen.name!r} as {scales[chosen.number]}, against {axis.name!r} in {axis_unit}.")
    for other in others:
        if _heading(table, other).is_weight:
            named = re.search(r"(?i)(?<![a-z])[rt][sp]?(?![a-z])", other.name)
            curve = np.nan_to_num(_on_grid(table, wavelengths, table.values(other), grid), nan=1)
            weights[:, channel_indices(named[0]) if named else slice(None)] = curve[:, None]
            notes.append(f"Weights: {other.name!r}.")
    if np.isnan(values).all():
        raise FileError(f"{table.name} has no values from {grid.min():g} to {grid.max():g} nm.")
    covered = grid[~np.isnan(values).all(axis=1)]
    notes.append(f"{len(table.line_numbers):,} rows cover {covered.min():g}–{covered.max():g} nm; the rest is open.")
    return Reading(Target(values, grid, weights), tuple(notes))


def read_target(source: Source, channel: str | None = None, **settle: ArrayLike | None) -> Target:
    """The target in a table. Takes the keywords of `read_spectrum`."""
    return read_spectrum(source, channel, **settle).target  # type: ignore[arg-type]


def read_material(source: Source, unit: str | None = None) -> Material:
    """A table of wavelength, n and, if the material absorbs, k."""
    file = load(source, MAX_TABLE_BYTES)
    table = find_table(file.name, read_sheet(file))
    if len(table.columns) > 3:
        raise FileError(f"{file.name} should have columns of wavelength, n and k, but it has {len(table.columns)}.")
    axis, *constants = table.columns
    constants.sort(key=lambda column: re.match(r"(?i)k\b|kappa|extinction", column.name) is not None)
    if any(re.search(r"(?i)eps|ε|permittivity|^e[12]", column.name) for column in constants):
        raise FileError(f"{file.name} holds a permittivity. Give n and k.")
    wavelengths, _ = _wavelengths(table, axis, unit, np.array([200.0, 20_000]))
    n, *k = map(table.values, constants)
    return Material.from_table(wavelengths, n, k[0] if k else 0, name=re.split(r"[/\\]", file.name)[-1])


def csv_bytes(header: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    """A table in which NaN is blank and no text can be taken for a spreadsheet formula."""

    def cell(value: object) -> object:
        if isinstance(value, str):
            return f"'{value}" if value.lstrip()[:1] in tuple("=+-@") else value
        return ("" if np.isnan(value) else f"{value:.9g}") if isinstance(value, float | np.floating) else value

    text = io.StringIO()
    csv.writer(text).writerows([map(cell, row) for row in (header, *rows)])
    return text.getvalue().encode()


def spectrum_csv(spectrum: Spectrum | Target) -> bytes:
    if spectrum.values.ndim != 2:
        raise InputError("A CSV file holds one spectrum. Index the batch first, as in spectra[0].")
    header, columns = ["wavelength_nm", *CHANNELS], [spectrum.wavelengths_nm[:, None], spectrum.values]
    if isinstance(spectrum, Solution):
        header += ["diffracted_s", "diffracted_p", "absorbed_s", "absorbed_p", *(f"phase_{c}_deg" for c in CHANNELS)]
        columns += [spectrum.diffracted, spectrum.absorbed, spectrum.phase_deg]
    if isinstance(spectrum, Target) and (spectrum.weights[~np.isnan(spectrum.values)] != 1).any():
        header, columns = [*header, *(f"weight_{name}" for name in CHANNELS)], [*columns, spectrum.weights]
    return csv_bytes(header, np.hstack(columns))


def batch_csv(batches: Iterable[Spectrum], member: str) -> bytes:
    """One long table. `member` names the column that numbers the spectra of a batch."""
    rows = (
        [batch.source, place, nm, *row]
        for batch in batches
        for place, values in enumerate(batch.values)
        for nm, row in zip(batch.wavelengths_nm, values, strict=True)
    )
    return csv_bytes(["source", member, "wavelength_nm", *CHANNELS], rows)


def write_spectrum(spectrum: Spectrum | Target, path: PathLike, *, overwrite: bool = False) -> None:
    storage.write_bytes(path, spectrum_csv(spectrum), overwrite=overwrite)
