"""Listing the grid cells under many rectangles at once."""

import numpy as np

from .boxes import Indices


def expand_runs(lengths: Indices) -> tuple[Indices, Indices]:
    """For runs of these lengths laid end to end: each item's run, and its place in that run."""
    run = np.repeat(np.arange(len(lengths)), lengths)
    return run, np.arange(len(run)) - (np.cumsum(lengths) - lengths)[run]


def cells_in_windows(first: Indices, last: Indices) -> tuple[Indices, Indices, Indices]:
    """Window, column and row of each cell from `first` to `last`, both (N, 2) and included."""
    columns, rows = np.maximum(last - first + 1, 0).T
    window, place = expand_runs(columns * rows)
    row, column = np.divmod(place, columns[window])
    return window, column + first[window, 0], row + first[window, 1]
