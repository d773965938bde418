"""Watching the processes that a test has started."""

import time

import psutil


def ends(process: psutil.Process) -> bool:
    """Whether it ends soon. One whose parent was killed may never be waited for."""
    for _ in range(600):
        try:
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False
