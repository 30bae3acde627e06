"""fmmax, set up for the same problem as the built-in solver."""

import fmmax
import jax
import jax.numpy as jnp
import numpy as np
from fmmax.vector import JONES_DIRECT_FOURIER, VECTOR_FIELD_SCHEMES

import linkedvae as lv

_OVERSAMPLING = 2


def fmmax_solver(stack: lv.Stack, terms: int, theta_deg: float = 0):
    """A function from a mask and wavelengths to power as `[wavelength, order, channel]`, and its orders.

    The stack has no films, is lit from the cover, and tilts the light towards x.
    """
    lattice = fmmax.LatticeVectors(
        jnp.array([stack.period_nm[0] / 1e3, 0.0]), jnp.array([0.0, stack.period_nm[1] / 1e3])
    )
    expansion = fmmax.generate_expansion(lattice, terms, fmmax.Truncation.CIRCULAR)
    count = expansion.num_terms
    incident = jnp.zeros((2 * count, 2), complex).at[0, 0].set(1).at[count, 1].set(1)

    @jax.jit
    def field_of(density):
        return VECTOR_FIELD_SCHEMES[JONES_DIRECT_FOURIER](density + 0j, expansion, lattice)  # its default

    @jax.jit
    def at_wavelength(density, field, wavelength, permittivities):
        cover, pattern, background, substrate = permittivities
        along = jnp.array([2 * jnp.pi / wavelength * jnp.sqrt(cover.real) * np.sin(np.radians(theta_deg)), 0.0])
        grids = cover[None, None], background + (pattern - background) * density, substrate[None, None]
        layers = [
            fmmax.eigensolve_isotropic_media(wavelength, along, lattice, grid, expansion, lambda *_: field)
            for grid in grids
        ]
        scattering = fmmax.stack_s_matrix(layers, [jnp.array(t) for t in (0.0, stack.thickness_nm / 1e3, 0.0)])
        coming, back = fmmax.amplitude_poynting_flux(incident, scattering.s21 @ incident, layers[0])
        onward, _ = fmmax.amplitude_poynting_flux(scattering.s11 @ incident, 0 * incident, layers[2])
        return jnp.hstack([-back, onward]).reshape(2, count, 4).sum(axis=0) / jnp.tile(coming.sum(axis=0), 2)

    def solve(mask, wavelengths_nm):
        density = jnp.array(np.kron(mask[::-1].T, np.ones((_OVERSAMPLING, _OVERSAMPLING))))
        parts = stack.cover, stack.pattern, stack.background, stack.substrate
        permittivities, field = np.transpose([part.permittivity(wavelengths_nm) for part in parts]), field_of(density)
        return np.array(
            [
                at_wavelength(density, field, nm / 1e3, eps)
                for nm, eps in zip(wavelengths_nm, permittivities, strict=True)
            ]
        )

    return solve, [tuple(order) for order in expansion.basis_coefficients.tolist()]
