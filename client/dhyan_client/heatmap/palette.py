"""The colour of a weight: the more attention, the brighter."""

import numpy as np

Rgb = tuple[int, int, int]

# Lightness rises at every stop, so the order survives grey-scale printing and colour blindness.
_STOPS = np.array([(24, 22, 58), (92, 38, 128), (186, 58, 112), (246, 132, 62), (255, 226, 122)])
_POSITIONS = np.linspace(0, 1, len(_STOPS))
_ANSI = (235, 53, 54, 90, 126, 162, 168, 209, 215, 221, 228)


def fill(weight: float) -> Rgb:
    red, green, blue = (round(np.interp(weight, _POSITIONS, channel)) for channel in _STOPS.T)
    return red, green, blue


def ink(weight: float) -> Rgb:
    """For a figure written on `fill(weight)`."""
    return (24, 22, 58) if weight > 0.6 else (255, 255, 255)


def ansi(weight: float) -> tuple[int, int]:
    """Ink and fill among the 256 colours, which unlike 24-bit colour nearly every terminal has."""
    step = min(round(weight * (len(_ANSI) - 1)), len(_ANSI) - 1)
    return 16 if weight > 0.55 else 231, _ANSI[step]
