"""Settings for glibc's allocator. They hold for the whole process, and do nothing elsewhere."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def keep_freed_memory() -> None:
    """glibc hands each large tensor back to the kernel, and then faults its pages in again."""
    for setting in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
        _set(setting, 2**31 - 1)


def share_one_heap() -> None:
    """Otherwise each thread keeps an image's worth of freed memory to itself."""
    _set(_M_ARENA_MAX, 1)


def _set(setting: int, value: int) -> None:
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(setting, value)
