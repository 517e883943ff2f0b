"""Text in and out of files, and errors that say where in a file the fault is."""

import gzip
import io
import os
import secrets
import unicodedata
import zlib
from collections.abc import Iterable
from pathlib import Path

from charset_normalizer import from_bytes

from evenroute.core.errors import InputError

MAX_BYTES = 256 * 2**20
#: The first of these that decodes the whole file wins. The detector's statistics get a sample of
#: one character, since in a table of numbers they mistake valid UTF-8 for something else.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_GZIP, _WORKBOOKS = b"\x1f\x8b", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def fault_in(path: Path, fault: str, line: int | None = None) -> InputError:
    """An error that names the file and, counting from 1, its line."""
    return InputError(f"{path}: {fault}" if line is None else f"{path}, line {line}: {fault}")


def quoted(text: str, most: int = 40) -> str:
    """A piece of a file as a message shows it."""
    return f'"{text}"' if len(text) <= most else f'"{text[:most]}..."'


def read_text(path: Path) -> str:
    """The text of a file, gzipped or not, with plain line ends and composed accents."""
    data = _read_bytes(path)
    if data.startswith(_WORKBOOKS):
        raise fault_in(path, "this is a workbook or a zip archive. Save the sheet as CSV.")
    match = from_bytes(data, steps=1, chunk_size=1, cp_isolation=_ENCODINGS).best()
    if match is None:
        raise fault_in(path, "this is not text in a known encoding. Save it as CSV in UTF-8.")
    text = str(match).lstrip("\ufeff").rstrip("\x1a\0")
    if not text or text.isspace():
        raise fault_in(path, "the file is empty.")
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))


def _read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if data.startswith(_GZIP) and len(data) <= MAX_BYTES:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise fault_in(path, "the gzip data is damaged or cut short. Copy it again.") from None
    except OSError as error:
        raise fault_in(path, f"cannot be read: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise fault_in(path, f"the contents are past the limit of {MAX_BYTES >> 20} MiB.")
    return data


def prepare_outputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Make the folders of `outputs`, and refuse now what `write_text` could not write later."""
    sources = [path for path in inputs if path.exists()]
    for path in outputs:
        try:
            if path.exists() and any(path.samefile(source) for source in sources):
                raise fault_in(path, "this is an input, and would be lost. Write somewhere else.")
            if path.is_dir():
                raise fault_in(path, "this is a folder, so no file can take its name.")
            if path.parent.exists() and not path.parent.is_dir():
                raise fault_in(path.parent, "this is a file. Name a folder to write to.")
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = _draft_of(path)
            draft.touch(exist_ok=False)
            draft.unlink()
        except OSError as error:
            raise _unwritable(path, error) from None


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 so that `path` holds either its old contents or all of the new."""
    draft = _draft_of(path)
    try:
        with draft.open("x", encoding="utf-8", errors="replace", newline="\n") as file:
            try:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
                file.close()
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise _unwritable(path, error) from None


def _draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")


def _unwritable(path: Path, error: OSError) -> InputError:
    return fault_in(path, f"cannot be written: {error.strerror}. Write somewhere else.")
