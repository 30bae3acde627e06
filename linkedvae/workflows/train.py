"""Make a model folder from a library, and measure it."""

import hashlib
import os
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from linkedvae import storage
from linkedvae.errors import FileError
from linkedvae.learning import load_tensorflow, maps
from linkedvae.learning.model import SHIPPED, Model, ModelLike, digest, load_model
from linkedvae.learning.split import of_classes, split_library
from linkedvae.library.store import Library, read_library
from linkedvae.optics.arrays import IntArray, count, generator
from linkedvae.progress import Progress, silent
from linkedvae.storage import PathLike

if TYPE_CHECKING:
    from linkedvae.learning.evaluation import Evaluation
    from linkedvae.learning.vae import LinkedVAE

_CHECKED = 500  # validation shapes scored after each epoch


def _draw_maps(vae: "LinkedVAE", library: Library, entries: IntArray, seed: int, progress: Progress) -> maps.Maps:
    entries = np.sort(generator(seed).permutation(entries)[: maps.MAP_POINTS])
    inputs = library.masks_at(entries), library.spectra[entries]
    latents = np.array([vae.encode(space, x) for space, x in zip(maps.SPACES, inputs, strict=True)], np.float32)
    coordinates = np.empty((2, 2, len(entries), 2), np.float32)
    for done, (method, space) in enumerate(np.ndindex(2, 2)):
        progress(done, 4, f"Drawing the {maps.METHODS[method]} map of the {maps.SPACES[space]} latents")
        coordinates[method, space] = maps.embed(latents[space], maps.METHODS[method], seed % 2**32)
    return maps.Maps(entries, latents, coordinates)


def train(
    library: PathLike,
    out: PathLike,
    *,
    surrogate_epochs: int = 48,
    vae_epochs: int = 20,
    start_from: ModelLike = None,
    seed: int = 0,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Model:
    """Train both networks, on a GPU if TensorFlow finds one, and draw the maps.

    A run that was stopped goes on from its last epoch. `start_from` is a model, or "shipped", to begin from.
    """
    out, shapes, rng = Path(out), read_library(Path(library)), generator(seed)
    epochs = [count(n, "The number of epochs", 0 if start_from else 1, 100_000) for n in (surrogate_epochs, vae_epochs)]
    if (out / "model.json").exists() and not overwrite:
        raise FileError(f"{out} already holds a model. Choose another folder, or pass overwrite=True (--overwrite).")
    earlier = load_model(SHIPPED if start_from == "shipped" else start_from) if start_from else None
    progress(0, 1, "Setting test shapes aside")
    split = split_library(shapes)
    load_tensorflow()

    from linkedvae.learning.evaluation import vae_errors
    from linkedvae.learning.fitting import Schedule, fit
    from linkedvae.learning.network import seeded
    from linkedvae.learning.surrogate import Surrogate
    from linkedvae.learning.vae import LinkedVAE

    with seeded(seed):
        surrogate, vae = Surrogate(shapes.wavelengths_nm, shapes.stack.is_square), LinkedVAE(len(shapes.wavelengths_nm))
    if earlier:
        surrogate.restored(earlier.surrogate.to_arrays(), whole=False)
        vae.restored(earlier.vae.to_arrays(), whole=False)
    training = {"surrogate_epochs": epochs[0], "vae_epochs": epochs[1], "seed": seed, "shapes": len(shapes)}
    training_notes = training | {"started_from": earlier and earlier.manifest["training"]}
    run = hashlib.sha256(shapes.keys.tobytes() + repr((training, earlier and earlier.identity)).encode()).hexdigest()[
        :12
    ]
    checkpoints, rate = out / "checkpoints", 1e-3 if earlier else 3e-3
    watched = split["validate" if len(split["validate"]) else "train"]
    plain, curved = watched[:_CHECKED], of_classes(shapes, watched)[:_CHECKED]

    def check_surrogate() -> str:
        error = ((surrogate.glance(shapes.masks_at(plain)) - shapes.spectra[plain]) ** 2).mean()
        return f"Surrogate: MSE {error:.2e}"

    def check_vae() -> str:
        errors = vae_errors(vae, shapes.masks_at(curved), shapes.spectra[curved])
        return "VAE: " + ", ".join(f"{name} {values.mean():.3f}" for name, values in errors.items())

    members = of_classes(shapes, split["train"])
    schedules = Schedule(epochs[0], 256, rate, 0.05, True, seed), Schedule(epochs[1], 256, rate, 0.02, False, seed)
    fit(
        surrogate, shapes, split["train"], schedules[0], checkpoints / f"surrogate-{run}.npz", progress, check_surrogate
    )
    fit(vae, shapes, members, schedules[1], checkpoints / f"vae-{run}.npz", progress, check_vae)
    vae.restored(vae.to_arrays())  # The maps must come from the weights as they are stored.
    sample = rng.permutation(members)[:_CHECKED]
    vae.calibrate(shapes.masks_at(sample), shapes.spectra[sample], rng)
    parts = {
        "surrogate": surrogate.to_arrays(),
        "vae": vae.to_arrays(),
        "maps": _draw_maps(vae, shapes, members, seed, progress).to_arrays(shapes),
        "split": {name: shapes.keys[entries] for name, entries in split.items()},
    }
    (out / "model.json").unlink(missing_ok=True)  # A folder is a model only once all its parts are in place.
    for name, arrays in parts.items():
        storage.write_arrays(out / f"{name}.npz", arrays)
    manifest = {
        "digest": digest(out),
        "library": Path(os.path.relpath(Path(library).resolve(), out.resolve())).as_posix(),
        "training": training_notes,
        "stack": shapes.stack.to_json(),
        "wavelengths_nm": shapes.wavelengths_nm.tolist(),
    }
    storage.write_bytes(out / "model.json", storage.versioned("model", manifest))
    for path in checkpoints.glob("*-????????????.npz"):
        path.unlink()
    if checkpoints.exists() and not any(checkpoints.iterdir()):
        checkpoints.rmdir()
    return load_model(out)


def evaluate(model: ModelLike = None) -> "Evaluation":
    """The errors of the surrogate and of the VAE's four paths on the test split, overall and by class."""
    opened = load_model(model)
    load_tensorflow()
    from linkedvae.learning.evaluation import evaluate_model

    return evaluate_model(opened)
