"""Commands and files, on small and large inputs: `python -m benchmarks.interfaces`."""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import linkedvae as lv
from benchmarks.measure import quickest, row, timed
from tests.support import DATA, TARGETS, run

if __name__ == "__main__":
    cell, mask = DATA / "reference" / "cee.png", lv.make_shape("free-form", 5)
    for arguments in (["--help"], ["simulate", cell]):
        row(f"linkedvae {arguments[0]}, s", quickest(run, *arguments))
    for arguments in (["predict", cell], ["design", TARGETS / "reflect-560.csv"]):
        row(f"linkedvae {arguments[0]}, s", timed(run, *arguments)[0])
    with tempfile.TemporaryDirectory() as name:
        table, picture, layout = (Path(name, file) for file in ("table.csv", "cell.png", "cell.gds"))
        for rows in (500, 50_000, 500_000):
            np.savetxt(table, np.linspace((380, 0.1), (720, 0.9), rows), "%.5f", ",", header="nm,T", comments="")
            row(f"read a table of {rows:,} rows, s", timed(lv.read_target, table)[0])
        for side in (640, 7040):
            Image.fromarray(mask).resize((side, side)).convert("RGB").save(picture)
            row(f"read a picture of {side**2 / 1e6:.1f} megapixels, s", timed(lv.read_shape, picture)[0])
        row("write a 1 mm array, s", timed(lv.write_shape, mask, layout, array=(2942, 2942))[0])
        row("read it back, s", timed(lv.read_shape, layout)[0])
    row("a cell with no symmetry at 296 wavelengths, s", timed(lv.simulate, mask, wavelengths_nm=range(400, 696))[0])
    row("the same at 60 wavelengths and 10° of tilt, s", timed(lv.simulate, mask, theta_deg=10)[0])
    row("the same as 1,024 × 1,024 pixels, s", timed(lv.simulate, np.kron(mask, np.ones((16, 16), bool)))[0])
