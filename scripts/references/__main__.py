"""Writes the outside values that the tests compare with. Every input is generated.

Run it from the project's root, with the names of some of the writers, or with none for all.
"""

import sys

from classify import classify
from files import npy_files
from flow import flow
from motion import motion
from networks import networks
from pooling import pooling

for write in (flow, motion, pooling, classify, npy_files, networks):
    if len(sys.argv) == 1 or write.__name__ in sys.argv:
        write()
