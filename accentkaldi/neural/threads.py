"""Threads for work on speech models."""

from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_limits


def thread_pool(threads: int) -> ThreadPoolExecutor:
    """BLAS keeps its limit for each thread, and its own threads would only spin beside ours."""
    return ThreadPoolExecutor(threads, initializer=threadpool_limits, initargs=(1,))
