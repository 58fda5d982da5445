"""The live page: report.html's charts, fed by the engine. Read in this order:

scene     a config with the page's changes, cut down to one line of its sweep
controls  what the page offers, from the schema and the registries
session   one page's work: this data set first, then the mean over ever more trials
server    the page and its socket, on this machine only
"""

from overfit.explore.server import explore

__all__ = ["explore"]
