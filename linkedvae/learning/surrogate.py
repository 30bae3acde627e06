"""A forward network with no bottleneck: periodic convolutions, ending in a sum of resonances."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers, ops

from linkedvae.learning.network import Convolution, Network, compiled, dense, in_chunks, residual_blocks
from linkedvae.optics.arrays import Array, FloatArray
from linkedvae.optics.spectrum import swap_polarisations
from linkedvae.shapes.masks import SIZE, blur
from linkedvae.shapes.similarity import lattice_operations
from linkedvae.shapes.symmetry import TRANSPOSE

_POLES, _KNOTS = 12, 10
_CHUNK = 256


class Resonances(keras.layers.Layer):
    """Reflected and transmitted amplitudes as a smooth background plus shared poles, for each polarisation.

    A network can then move a sharp Fano line by changing one number, rather than a dozen samples.
    """

    SIZES = (_POLES, _POLES, 4 * _POLES, 4 * _KNOTS)

    def __init__(self, wavelengths_nm: FloatArray) -> None:
        super().__init__()
        self._axis = ((wavelengths_nm - wavelengths_nm.min()) / max(np.ptp(wavelengths_nm), 1)).astype(np.float32)
        self._hats = np.maximum(0, 1 - abs(self._axis * (_KNOTS - 1) - np.arange(_KNOTS, dtype=np.float32)[:, None]))

    def call(self, x: tf.Tensor) -> tf.Tensor:
        shift, width, residues, knots = tf.split(tf.reshape(x, (-1, 2, sum(self.SIZES))), self.SIZES, -1)
        centre = np.linspace(0.1, 1, _POLES, dtype=np.float32) + 0.15 * shift
        detuning = (self._axis - centre[..., None]) / (0.05 * tf.exp(width) + 0.003)[..., None]
        line = 1 / (1 + detuning**2)
        real, imaginary = tf.split(tf.reshape(residues, (-1, 2, 2, 2 * _POLES)), 2, -1)
        product = tf.concat([tf.concat([real, -imaginary], -1), tf.concat([imaginary, real], -1)], -2)
        background = tf.reshape(tf.reshape(knots, (-1, _KNOTS)) @ self._hats, (-1, 2, 4, len(self._axis)))
        amplitudes = 0.35 + 0.3 * (product @ tf.concat([line, line * detuning], -2) + background)
        power = tf.add_n(tf.split(amplitudes**2, 2, -2))  # [cell, s or p, R or T, wavelength]
        return tf.reshape(tf.transpose(power, (0, 3, 2, 1)), (-1, len(self._axis), 4))


def _network(wavelengths_nm: FloatArray) -> keras.Model:
    masks = keras.Input((SIZE, SIZE))
    x = ops.silu(Convolution(24, 8, 4)(ops.expand_dims(2 * masks - 1, -1)))
    x = ops.silu(Convolution(64, 4, 2)(x))
    x = x + Convolution(64, gain=0.2)(ops.silu(Convolution(64)(x)))
    x = ops.silu(Convolution(128, 2, 2)(x))
    x = x + dense(128)(ops.silu(Convolution(128)(x)))
    x = layers.LayerNormalization()(layers.GlobalAveragePooling2D()(ops.silu(dense(256)(x))))
    x = layers.LayerNormalization()(residual_blocks(x, 4, 384))
    resonant = Resonances(wavelengths_nm)(dense(2 * sum(Resonances.SIZES), 0.02)(x))
    return keras.Model(masks, resonant + 0.05 * layers.Reshape((-1, 4))(dense(4 * len(wavelengths_nm), 0.02)(x)))


def _views(masks: Array, operations: range) -> Array:
    """`[operation, mask]`: turned and mirrored about each mask's densest pixel, which follows any shift."""
    rows, columns = np.divmod(blur(masks, 5).reshape(len(masks), -1).argmax(axis=1), SIZE)
    anchored = np.array([np.roll(mask, (-r, -c), (0, 1)) for mask, r, c in zip(masks, rows, columns, strict=True)])
    back, views = -np.arange(SIZE), []
    for operation in operations:
        view = anchored[:, back] if operation & 2 else anchored
        view = view[:, :, back] if operation & 1 else view
        views.append(view.swapaxes(1, 2) if operation & TRANSPOSE else view)
    return np.array(views)


class Surrogate(Network):
    def __init__(self, wavelengths_nm: FloatArray, square: bool) -> None:
        self.parts = (_network(wavelengths_nm),)
        self._operations = lattice_operations(square)

    def loss(self, masks: tf.Tensor, spectra: tf.Tensor, seed: tf.Tensor) -> tf.Tensor:
        """The mean of each cell's RMS error, so that the hardest cells do not drown the rest."""
        return tf.reduce_mean(tf.sqrt(tf.reduce_mean((self.parts[0](masks) - spectra) ** 2, (1, 2)) + 2e-4))

    @cached_property
    def _forward(self) -> Any:
        return compiled(self.parts[0])

    def predict(self, masks: Array) -> FloatArray:
        """The mean over every view, which makes it exactly as symmetric and as periodic as the lattice."""
        means = []
        for start in range(0, len(masks), _CHUNK):
            views = _views(masks[start : start + _CHUNK], self._operations)
            values = self.glance(views.reshape(-1, SIZE, SIZE)).reshape(*views.shape[:2], -1, 4)
            values[TRANSPOSE:] = swap_polarisations(values[TRANSPOSE:])
            means.append(values.mean(axis=0).clip(0, 1))
        return np.concatenate(means)

    def glance(self, masks: Array) -> FloatArray:
        """From one view: cheaper, and less exact."""
        return in_chunks(self._forward, masks)

    def pull_back(
        self, masks: Array, loss: Callable[[FloatArray], tuple[FloatArray, FloatArray]]
    ) -> tuple[FloatArray, FloatArray]:
        """Each mask's loss at a `glance`, and its gradient by the mask."""
        pixels = tf.constant(masks.astype(np.float32))
        with tf.GradientTape(watch_accessed_variables=False) as tape:
            tape.watch(pixels)
            values = self._frozen(pixels)
        losses, by_values = loss(values.numpy())
        return losses, tape.gradient(values, pixels, tf.constant(by_values.astype(np.float32))).numpy()

    @cached_property
    def _frozen(self) -> Any:
        """With its weights as constants, so that going back costs no gradients by them."""
        network = self.parts[0]
        weights = [
            [tf.constant(v.numpy()) for v in vs]
            for vs in (network.trainable_variables, network.non_trainable_variables)
        ]
        signature = [tf.TensorSpec(network.input_shape)]
        return tf.function(lambda x: network.stateless_call(*weights, x)[0], input_signature=signature, autograph=False)
