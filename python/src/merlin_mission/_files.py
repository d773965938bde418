"""Keeps what a run writes from replacing what it has read."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ._errors import RequestError
from ._values import StrPath


@dataclass(frozen=True)
class Inputs:
    """The absolute paths of the files that a run has read."""

    files: tuple[StrPath, ...] = ()
    state: StrPath | None = None

    def including(self, *files: StrPath | None) -> Self:
        return type(self)((*self.files, *(os.path.abspath(it) for it in files if it is not None)), self.state)

    def output(self, path: StrPath, *, is_state: bool = False) -> Path:
        """The absolute path, unless it is an input by any name. Only a state may replace the one that was resumed."""
        for file in self.files if is_state or self.state is None else (*self.files, self.state):
            if os.path.isfile(path) and os.path.isfile(file) and os.path.samefile(path, file):
                raise RequestError(f"{path} is an input; choose another output path")
        return Path(path).absolute()
