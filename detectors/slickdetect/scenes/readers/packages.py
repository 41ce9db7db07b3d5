"""A product's files, in a folder or a zip. Only listed members can be read, so never an outside file."""

import io
import posixpath
import shutil
import stat
import struct
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import BinaryIO
from xml.etree.ElementTree import Element

from isal import igzip_lib, isal_zlib

from slickdetect.common import limits
from slickdetect.errors import IncompleteSceneError, SceneError
from slickdetect.geo.datasets import Source, format_of
from slickdetect.scenes.discovery import product_files
from slickdetect.scenes.readers.xml_files import parse_xml

_CHUNK_BYTES = 128 << 10  # larger pieces come fresh from the kernel each time, which is slower
_ZIPPED_DOCUMENTS = (".docx", ".xlsx", ".pptx", ".odt", ".ods", ".qgz")
_TOO_MANY_FILES = f"the product holds more than {limits.MAX_PRODUCT_FILES:,} files"


class Package(ABC):
    name: str
    sizes: dict[str, int]  # by relative path

    @abstractmethod
    def incomplete(self, problem: str) -> SceneError:
        """The error for a missing or short file: in a folder it may still arrive."""

    @abstractmethod
    def source(self, name: str) -> Source:
        """Where GDAL can read a member."""

    @abstractmethod
    def file(self, name: str, *, is_raw: bool = False) -> Path:
        """A member as a file of its own. It must begin as an image does, unless it `is_raw`."""

    @abstractmethod
    def _read(self, name: str) -> bytes: ...

    def require(self, name: str) -> str:
        """The member that a path in the metadata means."""
        name = posixpath.normpath(name)
        if name.startswith(("/", "../")) or ":" in name:
            raise SceneError(f"the metadata points outside the product, at {name!r}")
        if name not in self.sizes:
            raise self.incomplete(f"{name} is missing")
        return name

    def xml(self, name: str) -> Element:
        return parse_xml(self.read(name), posixpath.normpath(name))

    def read(self, name: str) -> bytes:
        """A small member, whole."""
        name = self.require(name)
        if self.sizes[name] > limits.MAX_XML_BYTES:
            raise SceneError(f"{name} is too large; the limit is {limits.MAX_XML_BYTES >> 20} MB")
        return self._read(name)


class Folder(Package):
    def __init__(self, root: Path) -> None:
        self.root, self.name = root, root.absolute().name

    @cached_property
    def sizes(self) -> dict[str, int]:  # type: ignore[override]
        files = list(islice(product_files(self.root), limits.MAX_PRODUCT_FILES + 1))
        if len(files) > limits.MAX_PRODUCT_FILES:
            raise SceneError(_TOO_MANY_FILES)
        return {name: (self.root / name).stat().st_size for name in files}

    def incomplete(self, problem: str) -> SceneError:
        return IncompleteSceneError(f"the product is incomplete: {problem}")

    def source(self, name: str) -> Source:
        return Source(self.file(name))

    def file(self, name: str, *, is_raw: bool = False) -> Path:
        return self.root.absolute() / self.require(name)

    def _read(self, name: str) -> bytes:
        return (self.root / name).read_bytes()


class Zip(Package):
    """Inflates with ISA-L, which is two to three times as fast as zipfile, and checks every CRC."""

    def __init__(self, path: Path, members: dict[str, zipfile.ZipInfo], scratch: Path, name: str) -> None:
        self.path, self.members, self.scratch, self.name = path.absolute(), members, scratch.absolute(), name
        self.sizes = {name: member.file_size for name, member in members.items()}

    def inside(self, folder: str) -> "Zip":
        """The part under a folder, given with its closing slash."""
        members = {
            name[len(folder) :]: each for name, each in self.members.items() if name.startswith(folder)
        }
        return Zip(self.path, members, self.scratch, posixpath.basename(folder[:-1]) or self.name)

    def incomplete(self, problem: str) -> SceneError:
        return SceneError(f"the zipped product is incomplete: {problem}")

    def source(self, name: str) -> Source:
        name = self.require(name)
        member = self.members[name]
        if member.compress_type != zipfile.ZIP_STORED:
            return Source(self.file(name))
        for _ in self._chunks(member):  # a stored member is read where it lies, once its CRC is checked
            pass
        with self._opened_at(member) as file:
            return Source(self.path, (file.tell(), member.file_size))

    def file(self, name: str, *, is_raw: bool = False) -> Path:
        """Looks at the first bytes first, so gigabytes of anything else are never written."""
        if not is_raw:
            format_of(self._head(name))
        return self.extract(self.require(name), limits.MAX_UNZIPPED_BYTES)

    def is_image(self, name: str) -> bool:
        """Whether a member begins as an image, a product or another zip does."""
        head = self._head(name)
        try:
            format_of(head)
        except SceneError:
            return False
        return not name.lower().endswith(_ZIPPED_DOCUMENTS)

    def _head(self, name: str) -> bytes:
        return next(filter(None, self._chunks(self.members[name])), b"")

    def extract(self, name: str, most_bytes: int) -> Path:
        target, size = self.scratch / posixpath.basename(name), self.sizes[name]
        if target.exists():
            return target
        if size > most_bytes:
            raise SceneError(f"{name!r} in the zip is too large; the limit is {most_bytes >> 20:,} MB")
        if size > shutil.disk_usage(self.scratch).free:
            raise SceneError(f"no room to unzip {size >> 20:,} MB in {self.scratch}")
        unchecked = self.scratch / ".unchecked"
        with unchecked.open("wb") as file:
            file.writelines(self._chunks(self.members[name]))
        return unchecked.rename(target)

    def _read(self, name: str) -> bytes:
        return b"".join(self._chunks(self.members[name]))

    @contextmanager
    def _opened_at(self, member: zipfile.ZipInfo) -> Iterator[BinaryIO]:
        with self.path.open("rb") as file:
            file.seek(member.header_offset)
            header = file.read(30)
            if len(header) < 30 or not header.startswith(b"PK\x03\x04"):
                raise _damaged(member)
            file.seek(sum(struct.unpack_from("<HH", header, 26)), io.SEEK_CUR)
            yield file

    def _chunks(self, member: zipfile.ZipInfo) -> Iterator[bytes]:
        inflater = igzip_lib.IgzipDecompressor() if member.compress_type == zipfile.ZIP_DEFLATED else None
        unread, size, crc = member.compress_size, 0, 0
        with self._opened_at(member) as file:
            while not (inflater and inflater.eof) and size <= member.file_size:
                chunk = b""
                if not inflater or inflater.needs_input:
                    chunk = file.read(min(unread, _CHUNK_BYTES))
                    unread -= len(chunk)
                    if not chunk:
                        break
                try:
                    chunk = inflater.decompress(chunk, 2 * _CHUNK_BYTES) if inflater else chunk
                except isal_zlib.error as error:  # type: ignore[misc]  # its stub hides the class
                    raise _damaged(member) from error
                size, crc = size + len(chunk), isal_zlib.crc32(chunk, crc)
                yield chunk
        if (size, crc) != (member.file_size, member.CRC):
            raise _damaged(member)


def open_zip(path: Path, scratch: Path) -> Zip:
    """Lists the members; any that must be unpacked later go under `scratch`."""
    try:
        with _DirectoryReader(io.FileIO(path)) as file, zipfile.ZipFile(file) as archive:
            listed = archive.infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise SceneError("the zip is cut off or damaged: download it again") from error
    if len(listed) > limits.MAX_PRODUCT_FILES:
        raise SceneError(_TOO_MANY_FILES)
    members = {}
    for member in listed:
        name = member.filename.replace("\\", "/")
        if name.startswith("/") or ".." in name.split("/"):
            raise SceneError(f"the zip holds a path that leads outside it: {name!r}")
        if stat.S_IFMT(member.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR):
            raise SceneError(f"the zip holds a link or special file: {name!r}")
        if member.flag_bits & 1:
            raise SceneError("the zip is encrypted")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise SceneError("the zip's compression is not supported: unzip it, or zip it with deflate")
        if not name.endswith("/"):
            members[posixpath.normpath(name)] = member
    if sum(member.file_size for member in listed) > limits.MAX_UNZIPPED_BYTES:
        raise SceneError(
            f"the zip is too large: it unpacks to more than {limits.MAX_UNZIPPED_BYTES >> 30} GB"
        )
    return Zip(path, members, scratch, path.stem)


class _DirectoryReader(io.BufferedReader):
    """zipfile reads a directory in one piece, and takes seconds to parse a huge one."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > limits.MAX_PRODUCT_FILES * 500:
            raise SceneError(_TOO_MANY_FILES)
        return super().read(size)


def _damaged(member: zipfile.ZipInfo) -> SceneError:
    name = posixpath.basename(member.filename)
    return SceneError(f"the zip is damaged: {name} fails its CRC check; download it again")
