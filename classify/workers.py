"""Running one function over many batches, here or on a Dask cluster, with results in order."""

import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import partial
from operator import call
from typing import Any

import polars as pl

from ..core.errors import InputError, option

_MOST_THREADS = 4
"""Each holds a batch in memory. Polars spreads the work within a batch over all the cores."""
_CLUSTER_WAIT_SECONDS = 30


def run_batches[Batch, Result](
    work: Callable[[Batch], Result], batches: Iterable[Batch], scheduler: str | None = None
) -> Iterator[Result]:
    if scheduler:
        yield from _on_cluster(work, batches, scheduler)
        return
    threads = min(pl.thread_pool_size(), _MOST_THREADS)
    with ThreadPoolExecutor(threads) as pool:
        yield from _in_order(partial(pool.submit, work), batches, threads)


def _on_cluster[Batch, Result](
    work: Callable[[Batch], Result], batches: Iterable[Batch], scheduler: str
) -> Iterator[Result]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError(
            f'{option("scheduler")} needs an extra. In the checkout, run: pip install ".[dask]"'
        ) from None
    try:
        client = Client(scheduler, timeout=_CLUSTER_WAIT_SECONDS, set_as_default=False)
    except ValueError as error:
        raise InputError(
            f"{option('scheduler')}: {error}. Write it like tcp://HOST:8786"
        ) from error
    with client:
        client.wait_for_workers(1, timeout=_CLUSTER_WAIT_SECONDS)
        shared = _send(client, work)

        def submit(batch: Batch) -> Any:
            return client.submit(call, shared, _send(client, batch))

        threads: Any = client.nthreads()
        try:
            yield from _in_order(submit, batches, 2 * sum(threads.values()))
        except (KilledWorker, CancelledError) as error:
            raise ConnectionError(f"The cluster at {scheduler} lost its work: {error}") from error


def _send(client: Any, value: object) -> Any:
    """As a task, which Dask warns is large, because scattered data is lost with its worker."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return client.submit(partial(_itself, value), pure=False)


def _itself[Result](value: Result) -> Result:
    return value


def _in_order[Batch](
    submit: Callable[[Batch], Any], batches: Iterable[Batch], ahead: int
) -> Iterator[Any]:
    """Only so many batches are read ahead, which is what bounds the memory."""
    running = deque()
    for batch in batches:
        running.append(submit(batch))
        if len(running) > ahead:
            yield running.popleft().result()
    while running:
        yield running.popleft().result()
