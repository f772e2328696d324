"""The colour of a weight: the more attention, the brighter."""

import numpy as np

Rgb = tuple[int, int, int]

# Lightness rises at every stop, so the order survives grey-scale printing and colour blindness.
_STOPS = np.array([(24, 22, 58), (92, 38, 128), (186, 58, 112), (246, 132, 62), (255, 226, 122)])
_POSITIONS = np.linspace(0, 1, len(_STOPS))


def fill(weight: float) -> Rgb:
    red, green, blue = (round(np.interp(weight, _POSITIONS, channel)) for channel in _STOPS.T)
    return red, green, blue


def ink(weight: float) -> Rgb:
    """For a figure written on `fill(weight)`."""
    return (24, 22, 58) if weight > 0.6 else (255, 255, 255)
