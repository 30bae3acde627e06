"""Keeping BLAS to one thread. These matrices are too small to share, and batches use a process for each core."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import scipy.linalg  # noqa: F401  Its BLAS must be loaded to be found.
from threadpoolctl import ThreadpoolController

# Made at import, before the app starts any thread. It holds the dynamic loader's lock while it waits for the GIL, so it
# can deadlock with a thread that is importing TensorFlow.
_controller = ThreadpoolController()
_lock, _limit = threading.Lock(), ExitStack()
_solving = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so it holds until the last thread that asked for it is done."""
    global _solving
    with _lock:
        if not _solving:
            _limit.enter_context(_controller.limit(limits=1, user_api="blas"))
        _solving += 1
    try:
        yield
    finally:
        with _lock:
            _solving -= 1
            if not _solving:
                _limit.close()
