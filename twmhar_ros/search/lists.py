"""The real list and the simulated one, each in a file of its own."""

import itertools
from pathlib import Path

from twmhar_ros.errors import InputError
from twmhar_ros.occupants.results import Result, Status
from twmhar_ros.search.building import BuildingSearch
from twmhar_ros.search.settings import SearchSettings
from twmhar_ros.search.store import Store

# After a longer break, this may well be another building.
LONG_BREAK_S = 1800.0


class Lists:
    """Simulated radars are followed only until the first real one is heard."""

    def __init__(self, path: Path, map_frame: str, settings: SearchSettings) -> None:
        self._path, self._map_frame, self._settings = path, map_frame, settings
        self._simulated_path = path.with_name(f"{path.stem}-simulated{path.suffix}")
        self._real = self._open(path, simulated=False)
        self._simulated: BuildingSearch | None = None
        self._is_real = bool(self._real.store.scans)
        if not self._is_real and self._simulated_path.exists():
            self._simulated = self._open(self._simulated_path, simulated=True)
        self._stopped_s = max((s.end_s for s in self.current.store.scans.values()), default=None)
        self._resumed_s: float | None = None

    def _open(self, path: Path, simulated: bool) -> BuildingSearch:
        store = Store(path, simulated, self._map_frame)
        try:
            if store.simulated != simulated:
                raise InputError(f"holds a {'simulated' if store.simulated else 'real'} search")
            if store.map_frame != self._map_frame:
                raise InputError(f"holds a search in the frame {store.map_frame}")
            return BuildingSearch(store, self._settings)
        except InputError as error:
            store.close()
            raise InputError(f"{path}: {error}; choose another database") from error

    @property
    def current(self) -> BuildingSearch:
        return self._simulated or self._real

    @property
    def token(self) -> str:
        """Random, and the same after a restart, so that tablets need no new address."""
        return self._real.store.token

    def for_result(self, result: Result) -> BuildingSearch:
        """A radar with no data cannot tell yet which kind it is."""
        if result.status != Status.NO_DATA and not self._is_real:
            if not result.simulated:
                self._is_real = True
                self._close_simulated()
            elif not self._simulated:
                self._simulated = self._open(self._simulated_path, simulated=True)
        return self.current

    def problems(self, time_s: float) -> list[str]:
        self._resumed_s = self._resumed_s or time_s
        if self._stopped_s is None or abs(self._resumed_s - self._stopped_s) < LONG_BREAK_S:
            return []
        return [
            f"this list was resumed after {abs(self._resumed_s - self._stopped_s) / 3600:.1f} h. "
            "If this is another building, or its map is new, call search/start_afresh"
        ]

    def start_afresh(self) -> Path:
        """Puts the current list aside under a numbered name, which it returns."""
        store = self.current.store
        path = self._simulated_path if store.simulated else self._path
        names = (path.with_name(f"{path.stem}-{n}{path.suffix}") for n in itertools.count(1))
        kept = next(name for name in names if not name.exists())
        store.save()
        store.close()
        try:
            path.rename(kept)
        finally:
            search = self._open(path, store.simulated)
            if store.simulated:
                self._simulated = search
            else:
                self._real = search
                search.store.use_token(store.token)
        self._stopped_s = None
        return kept

    def _close_simulated(self) -> None:
        if self._simulated:
            self._simulated.store.close()
            self._simulated, self._stopped_s = None, None

    def close(self) -> None:
        self._close_simulated()
        self._real.store.close()
