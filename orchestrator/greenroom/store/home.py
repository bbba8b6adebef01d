"""Greenroom's own folder: the store, the home secret and, by default, receipts."""

import errno
import os
import secrets
from dataclasses import dataclass
from pathlib import Path

from greenroom.errors import InputError
from greenroom.store.locks import locked

SECRET_BYTES = 32
_OWN_FILES = "/.gitignore\n/secret\n/greenroom.db*\n/receipts/\n/services/\n/sweeps/\n"


@dataclass(frozen=True)
class Home:
    path: Path

    @property
    def database(self) -> Path:
        return self.path / "greenroom.db"

    @property
    def receipts(self) -> Path:
        return self.path / "receipts"

    @property
    def sweeps(self) -> Path:
        return self.path / "sweeps"

    def has_store(self) -> bool:
        try:
            return self.database.exists()
        except OSError as error:
            raise InputError(f"{self.path}: Greenroom's home cannot be read: {error.strerror}.") from error

    def prepare(self) -> bytes:
        """Make the home if it is not there, and return its secret."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            # SQLite opens a file that it cannot write, and would only say so once a run had been played.
            if not all(os.access(path, os.W_OK) for path in (self.path, self.database) if path.exists()):
                raise PermissionError(errno.EACCES, "it, or the store in it, is read-only")
            with locked(self.path):
                self._keep_out_of_git()
                return self._secret()
        except OSError as error:
            cause = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
            raise InputError(
                f"{self.path}: Greenroom's home cannot be used: {cause}. "
                "Set GREENROOM_HOME to a folder that you can write to."
            ) from error

    def _keep_out_of_git(self) -> None:
        ignore = self.path / ".gitignore"
        if not ignore.exists():
            # A folder that was in use before may hold files that belong in git.
            ignore.write_text(_OWN_FILES if any(self.path.iterdir()) else "*\n")

    def _secret(self) -> bytes:
        file = self.path / "secret"
        if not file.exists():
            # By way of another name, so that a crash leaves no half-written secret.
            draft = self.path / f"secret.{secrets.token_hex(4)}"
            with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as out:
                out.write(secrets.token_bytes(SECRET_BYTES))
                out.flush()
                os.fsync(out.fileno())
            draft.replace(file)
        secret = file.read_bytes()
        if len(secret) != SECRET_BYTES:
            raise InputError(f"{file}: this is not a home secret. Move it away, and Greenroom makes a new one.")
        return secret
