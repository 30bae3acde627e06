"""Solve one unit cell with S4 (github.com/phoebe-p/S4) and print its zeroth-order spectrum as CSV.

Needs only S4's Python bindings. Lengths are in micrometres; row 0 of the mask is on top.
"""

import json
import math
import sys

JOB = json.loads("{}")


def solve(index: int) -> "list[float]":
    """Rs, Rp, Ts and Tp at one wavelength. S4 keeps stale results, so each gets a new simulation."""
    import S4

    x, y = JOB["period"]
    simulation = S4.New(Lattice=((x, 0.0), (0.0, y)), NumBasis=JOB["basis"])
    for name, permittivities in JOB["permittivities"].items():
        simulation.SetMaterial(Name=name, Epsilon=complex(*permittivities[index]))
    for name, thickness in JOB["layers"]:
        simulation.AddLayer(Name=name, Thickness=thickness, Material=name)
    for centre_x, centre_y, half_x, half_y in JOB["rectangles"]:
        simulation.SetRegionRectangle(
            Layer="background", Material="pattern", Center=(centre_x, centre_y), Angle=0.0, Halfwidths=(half_x, half_y)
        )
    simulation.GetBasisSet()
    reflected, transmitted = [], []
    for s, p in ((1.0, 0.0), (0.0, 1.0)):
        simulation.SetExcitationPlanewave(IncidenceAngles=tuple(JOB["angles"]), sAmplitude=s, pAmplitude=p, Order=0)
        # The nudge steps off an exact Rayleigh anomaly, where S4 divides by zero.
        simulation.SetFrequency((1 + 1e-10) / JOB["wavelengths"][index])
        incident, backward = simulation.GetPowerFluxByOrder(Layer=JOB["layers"][0][0], zOffset=0.0)[0]
        forward, _ = simulation.GetPowerFluxByOrder(Layer=JOB["layers"][-1][0], zOffset=0.0)[0]
        reflected.append(-backward.real / incident.real)
        transmitted.append(forward.real / incident.real)
    return reflected + transmitted


if __name__ == "__main__":
    print("wavelength_nm,Rs,Rp,Ts,Tp")
    for place, wavelength in enumerate(JOB["wavelengths"]):
        values = solve(place)
        if not all(map(math.isfinite, values)):
            sys.exit(f"S4 gave no finite answer at {1000 * wavelength:g} nm")
        print(",".join(f"{value:.10g}" for value in [1000 * wavelength, *values]), flush=True)
