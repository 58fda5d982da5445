"""One way to map a function over items, be it in a loop, on this machine's cores or a cluster."""

from contextlib import AbstractContextManager, closing

from overfit.parallel.batches import Executor
from overfit.parallel.cluster import open_cluster
from overfit.parallel.local import Pool


def open_executor(jobs: int | None, scheduler: str | None) -> AbstractContextManager[Executor]:
    """The Dask cluster at `scheduler`, or else `jobs` processes, or else as many as pay off."""
    return closing(Pool(jobs)) if scheduler is None else open_cluster(scheduler)
