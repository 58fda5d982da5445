"""The live page: report.html's charts, fed by the engine. Read in this order:

scene     a config with the page's changes, cut down to one line of its sweep
controls  what the page offers, from the schema and the registries
answer    what follows a change: this data set first, then the mean over ever more trials
backend   the process that computes it, and how older work is ended
server    the page and its socket, on this machine only
"""

from overfit.explore.server import explore

__all__ = ["explore"]
