"""A finding's picture: the error of each pixel."""

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure

from findings import ErrorMap

MOST_NUMBERED = (6, 6)  # Rows and columns whose errors can be written in their cells.


def error_picture(error_map: ErrorMap) -> Figure:
    errors = np.array(error_map)
    rows, columns = errors.shape
    reach = np.abs(errors[np.isfinite(errors)]).max(initial=0) or 1
    colours = mpl.colormaps["RdBu_r"].with_extremes(bad="black")
    if rows <= MOST_NUMBERED[0] and columns <= MOST_NUMBERED[1]:
        figure = Figure(figsize=(0.04 + max(0.55 * columns, 0.8), 0.04 + max(0.4 * rows, 0.6)))
        axes = figure.add_axes((0.02, 0.02, 0.96, 0.96), xticks=[], yticks=[])
        axes.pcolormesh(errors, cmap=colours, vmin=-reach, vmax=reach, edgecolors="#BBBBBB", linewidth=0.5)
        axes.invert_yaxis()
        for (y, x), error in np.ndenumerate(errors):
            text = "NaN" if np.isnan(error) else f"{error:+.3g}" if error else "0"
            colour = "black" if abs(error) < 0.55 * reach else "white"
            axes.text(
                x + 0.5, y + 0.5, text, ha="center", va="center", color=colour, size=7 + (len(text) < 6)
            )
    else:
        figure = Figure(figsize=(3.2, 2))
        axes = figure.add_axes((0.1, 0.13, 0.64, 0.8))
        image = axes.imshow(
            errors, cmap=colours, vmin=-reach, vmax=reach, interpolation="none", aspect="auto"
        )
        axes.locator_params(integer=True, min_n_ticks=1, nbins=5)
        figure.colorbar(image, figure.add_axes((0.77, 0.13, 0.04, 0.8)))
    axes.spines[:].set_visible(True)
    return figure
