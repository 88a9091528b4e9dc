"""Vectors by content, so that no text is encoded twice and an interrupted run resumes."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from resources.errors import ResourceError
from resources.workers import Workers

_PORTION_CHARS = 200_000
"""Text encoded between two saves: a minute's work for a slow model on a CPU."""
_GPU_PORTION_CHARS = 2_000_000
"""A GPU's batches are so large that a CPU's portion would leave them half empty."""

_TABLES = """
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS owners (key BLOB, owner BLOB, PRIMARY KEY (key, owner)) WITHOUT ROWID;
"""


def _digest(*parts: str) -> bytes:
    return hashlib.sha256("\0".join(parts).encode(errors="surrogatepass")).digest()[:20]


@dataclass
class TextCache:
    path: Path
    progress: Callable[[Sequence[list[str]], str], Iterable[list[str]]] = lambda portions, _: portions
    workers: Workers = field(default_factory=Workers)
    n_encoded: int = 0

    def vectors(
        self,
        namespace: str,
        texts: Sequence[str],
        owners: Sequence[str],
        compute: Callable[[list[str]], np.ndarray],
        *,
        is_on_gpu: bool = False,
    ) -> np.ndarray:
        """One float32 row per text. `compute` sees each distinct text that is not yet stored, once.

        `namespace` names the model's revision and every setting that changes the answer. `owners` gives each
        text's patient as "site/patient_id", so that a withdrawal can find what came from them.
        """
        keys = {text: _digest(namespace, text) for text in texts}
        with self._connect() as database:
            with database:
                owned = ((keys[text], _digest(owner)) for text, owner in zip(texts, owners, strict=True))
                database.executemany("INSERT OR IGNORE INTO owners VALUES (?, ?)", owned)
            query = "SELECT vector FROM vectors WHERE key = ?"
            known = {text: row[0] for text, key in keys.items() for row in database.execute(query, [key])}
            missing = [text for text in keys if text not in known]
            portions = _split_in_portions(missing, _GPU_PORTION_CHARS if is_on_gpu else _PORTION_CHARS)
            shown = self.progress(portions, f"Reading {len(missing):,} new texts")
            for portion, computed in zip(shown, self.workers.map(compute, portions), strict=True):
                rows = np.asarray(computed, np.float32)
                known.update((text, row.tobytes()) for text, row in zip(portion, rows, strict=True))
                with database:
                    stored = ((keys[text], known[text]) for text in portion)
                    database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", stored)
                self.n_encoded += len(portion)
        flat = np.frombuffer(bytearray().join(known[text] for text in texts), np.float32)
        return flat.reshape(len(texts), -1 if texts else 0)

    def forget(self, owners: Iterable[str]) -> None:
        """Erase every vector that only these patients' texts gave."""
        with self._connect() as database, database:
            database.executemany("DELETE FROM owners WHERE owner = ?", ([_digest(owner)] for owner in owners))
            database.execute("DELETE FROM vectors WHERE key NOT IN (SELECT key FROM owners)")

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self.path, timeout=60)) as database:
            try:
                database.executescript(_TABLES)
                yield database
            except sqlite3.DatabaseError as error:
                if error.sqlite_errorname not in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
                    raise
                raise ResourceError(f"{self.path} is damaged. Delete it, and the texts are read again.") from None


def _split_in_portions(texts: list[str], size: int) -> list[list[str]]:
    """Similar lengths go together, which keeps the encoder's batches full."""
    portions: dict[int, list[str]] = {}
    n_chars = 0
    for text in sorted(texts, key=len):
        portions.setdefault(n_chars // size, []).append(text)
        n_chars += len(text)
    return list(portions.values())
