"""The states of the open project that Undo and Redo go back and forth between."""

import time
from collections import deque

from neurosim.lab.runs.open_project import OpenProject, are_too_large

MOST_UNDO = 100
# Edits of one thing that follow each other this closely, as in a drag, are undone together.
_MERGE_SECONDS = 1.0


class UndoStack:
    """Holds whole open projects. They share their data and runs, so each costs little."""

    def __init__(self) -> None:
        self._undo: deque[OpenProject] = deque(maxlen=MOST_UNDO)
        self._redo: list[OpenProject] = []
        # What the last edit was of, and until when another edit of it joins that one.
        self._merge_key: object = None
        self._merge_until = 0.0

    @property
    def can_undo(self) -> bool:
        return bool(self._undo)

    @property
    def can_redo(self) -> bool:
        return bool(self._redo)

    def push(self, before: OpenProject, merge_key: object = None) -> None:
        """Remember the state before an edit. Quick edits with the same key count as one."""
        now = time.perf_counter()
        if merge_key is None or merge_key != self._merge_key or now > self._merge_until:
            self._undo.append(before)
            while len(self._undo) > 1 and are_too_large(state.run for state in self._undo):
                self._undo.popleft()
        self._merge_key = merge_key
        self._merge_until = now + _MERGE_SECONDS
        self._redo.clear()

    def undo(self, current: OpenProject) -> OpenProject:
        """Return the state before the last edit, and keep the current one for `redo`."""
        self._merge_key = None
        self._redo.append(current)
        return self._undo.pop()

    def redo(self, current: OpenProject) -> OpenProject:
        """Return the state that was last undone, and keep the current one for `undo`."""
        self._merge_key = None
        self._undo.append(current)
        return self._redo.pop()

    def clear(self) -> None:
        self._undo.clear()
        self._redo.clear()
