"""What a long native call needs from Python: a thread count, a progress bar and warnings."""

import sys
import warnings
from typing import Any

from tqdm import tqdm

from ludo_rl._arguments import whole


class Job:
    """Use it in a `with`, so that the bar is taken down however the call ends."""

    def __init__(self, threads: int | None = None, progress: bool = True) -> None:
        self.threads = 0 if threads is None else whole(threads, "threads", 1, 1024)
        self._shows_progress = progress
        self._bar: tqdm[Any] | None = None

    def __enter__(self) -> "Job":
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def begin(self, label: str, total: int, units: str) -> None:
        self.__exit__()
        self._bar = tqdm(
            desc=label, total=total, unit=f" {units}", leave=False, delay=1.0, disable=not self._shows_progress
        )

    def advance(self, done: int) -> None:
        if self._bar is not None and done > self._bar.n:
            self._bar.update(done - self._bar.n)

    def note(self, text: str) -> None:
        if self._bar is not None:
            self._bar.set_postfix_str(text, refresh=False)

    def tell(self, text: str) -> None:
        if self._shows_progress:
            tqdm.write(text, file=sys.stderr)

    def warn(self, text: str) -> None:
        warnings.warn(text, stacklevel=3)
