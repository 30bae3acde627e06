import numpy as np
import pytest

import linkedvae as lv
from linkedvae.workflows.verify import against_measurement

PLUS, BLOB = lv.make_shape("plus", 3), lv.make_shape("free-form", 2)


@pytest.mark.parametrize("space", ["shape", "spectrum"])
def test_a_path_ends_on_exactly_its_shapes(space):
    masks = lv.interpolate(PLUS, BLOB, 21, space=space).masks
    np.testing.assert_array_equal(masks[[0, -1]], [PLUS, BLOB])
    assert (masks[1:] != masks[:-1]).mean(axis=(1, 2)).max() < (PLUS != BLOB).mean() / 2


def test_no_noise_is_the_design_itself_and_more_moves_it_more():
    found = lv.sensitivity(PLUS)
    latent, bias = found.latent, found.physical["edge bias (nm)"]
    assert latent.masks.shape == (10, 15, 64, 64)
    assert (latent.masks[0] == PLUS).all()
    assert latent.errors[0].max() < 1e-12
    assert 0 < latent.movement_nm[1] < 4 < latent.movement_nm[-1] < 30
    assert latent.errors[1].mean() < latent.errors[-1].mean()
    assert (np.sign(np.diff(bias.errors)) == [-1, -1, -1, 1, 1, 1]).all()
    thinner = lv.simulate(PLUS, stack=lv.Stack(thickness_nm=80)).values
    np.testing.assert_allclose(found.physical["thickness error (nm)"].spectra.values[0], thinner, atol=1e-5)


def test_a_shifted_measurement_is_reported_so():
    computed = lv.simulate(lv.make_shape("ellipse", 3))
    measured = np.full((60, 4), np.nan)
    measured[2:, 0] = computed.values[:-2, 0]
    (found,) = against_measurement(computed, lv.Target(measured))
    assert (found.channel, found.shift_nm) == ("Rs", 10)
    assert found.colour_difference > 1
