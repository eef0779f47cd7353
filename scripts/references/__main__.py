"""Writes the outside values that the tests compare with. Every input is generated.

Run it from the project's root, with the names of some of the writers, or with none for all.
"""

import sys

from files import npy_files
from networks import networks
from tvl1 import flow
from videonets import video_networks
from xclip import xclip

from classify import classify
from motion import motion
from pooling import pooling

for write in (flow, motion, pooling, classify, npy_files, networks, video_networks, xclip):
    if len(sys.argv) == 1 or write.__name__ in sys.argv:
        write()
