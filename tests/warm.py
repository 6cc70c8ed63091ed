"""Imported once by the process that commands fork from, so that each starts in no time."""

import gc
import importlib
import pkgutil

import numpy as np

import int2ba
from int2ba.compute.arrays import best_first

LIBRARIES = "great_expectations duckdb_engine scipy.optimize matplotlib.backends.backend_svg"
NOT_IN_A_USUAL_RUN = ("int2ba.__main__", "int2ba.scheduling", "int2ba.cluster.")

ours = (module.name for module in pkgutil.walk_packages(int2ba.__path__, "int2ba."))
for name in (*LIBRARIES.split(), *ours):
    if not name.startswith(NOT_IN_A_USUAL_RUN):
        importlib.import_module(name)
best_first(np.zeros(1, np.float32), 1)  # starts numba
gc.freeze()  # or each collection would walk through all of that
