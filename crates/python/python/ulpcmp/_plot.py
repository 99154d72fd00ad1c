"""The error map, and the errors of a run, drawn by matplotlib."""

import math
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.ticker import MultipleLocator

from ._pairs import InMemory

_GRID = (128, 128)

_PALE = 0.3


def plot(part: InMemory, origin: tuple[int, ...], axes: tuple[int, int] | None, ax: Axes | None) -> Axes:
    shape = part.shape
    if part.is_flattened or not shape:
        shape, origin = (math.prod(shape),), (0,)
    if 0 in shape:
        raise ValueError("an empty array has no errors to draw")
    if axes is not None and not all(-len(shape) <= axis < len(shape) for axis in axes):
        raise ValueError(f"axes={axes} are not axes of the shape {part.shape}")
    down, across = (axis % len(shape) for axis in axes or (-2, -1))
    size, cell_size, cells = part.job.error_map((down, across), _GRID)
    errors, fails = np.transpose(cells).reshape(2, *size)
    # matplotlib overflows near the largest float.
    errors[np.isfinite(errors) & (errors > 1e300)] = 1e300
    top = np.max(errors, initial=0, where=np.isfinite(errors)) or 1.0
    # The colours span the errors that are there, and the darkest is left for none at all.
    least = max(np.min(errors, initial=top, where=errors > 0) / 2, np.nextafter(0, 1))

    ax = ax or plt.subplots(layout="constrained")[1]
    is_wrapped = down == across
    left, upper = 0 if is_wrapped else origin[across], origin[down]
    right, lower = left + size[1] * cell_size[1], upper + size[0] * cell_size[0]
    # Zeros would have no logarithm, and infinities would be drawn as not compared.
    image = ax.imshow(
        np.clip(errors, least, 2 * top),
        cmap=plt.colormaps["viridis"].with_extremes(over="red", bad="lightgrey"),
        norm=LogNorm(least, top * (1 + 1e-6)),
        extent=(left, right, lower, upper),
        # A failure among small values would be lost beside the errors that large ones may have.
        alpha=np.where(fails == fails.any(), 1, _PALE),
        aspect="auto",
        interpolation="nearest",
    )
    ax.figure.colorbar(
        image,
        ax=ax,
        extend="max",
        label="largest error\n(pale: passes; red: not finite)" if fails.any() else "largest error",
    )
    if is_wrapped:
        ax.set(xlabel="place in the line", ylabel=f"axis {down}: the start of each line")
    else:
        ax.set(xlabel=f"axis {across}", ylabel=f"axis {down}")
        ax.set(xlim=(left, left + shape[across]), ylim=(upper + shape[down], upper))
    for axis, (low, high) in [(ax.xaxis, ax.get_xlim()), (ax.yaxis, ax.get_ylim())]:
        # Tiles, lanes and heads begin at multiples of a power of two.
        axis.set_major_locator(MultipleLocator(1 << (math.ceil(abs(high - low) / 8) - 1).bit_length()))
    return ax


def plot_depth(run: dict[str, Any], ax: Axes | None) -> Axes:
    """Takes the JSON of a run. An error that is zero or has no size lies on an edge."""
    tensors = run["tensors"]
    errors = np.array([float((tensor["norms"] or {"rel_l2": "nan"})["rel_l2"]) for tensor in tensors])
    fails = np.array([tensor["status"] != "passed" for tensor in tensors])
    drawable = errors[(errors > 0) & (errors < 1e300)]
    low, high = (drawable.min() / 4, drawable.max() * 4) if drawable.size else (1e-9, 1)
    errors = np.clip(np.where(np.isnan(errors), np.where(fails, high, low), errors), low, high)
    depths = np.arange(len(tensors))

    ax = ax or plt.subplots(layout="constrained")[1]
    ax.plot(depths, errors, marker=".", clip_on=False)
    ax.scatter(depths[fails], errors[fails], color="red", marker="x", zorder=3, clip_on=False)
    ax.set(
        yscale="log", ylim=(low, high), xlabel="depth: the place in the run (red: fails)", ylabel="relative L2 error"
    )
    if run["origin"] is not None:
        ax.axvline([tensor["name"] for tensor in tensors].index(run["origin"]), color="grey", linestyle=":")
        ax.set_title(f"origin: {run['origin']}", parse_math=False)
    return ax
