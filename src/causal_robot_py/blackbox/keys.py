"""The Ed25519 key with which a recorder signs."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from causal_robot_py.core.errors import InputError

_PEM = serialization.Encoding.PEM
_LARGEST = 4096


def key_path(setting: str = "") -> Path:
    """The private key's file. The default is apart from the logs, which get copied about."""
    configuration = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    return Path(setting or f"{configuration}/causal_robot/signing.key").expanduser()


def own_key(path: Path) -> Ed25519PrivateKey:
    """The private key in this file, which is made if there is none, with NAME.pub beside it."""
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        form, plain = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        _create(path, Ed25519PrivateKey.generate().private_bytes(_PEM, form, plain), 0o600)
    key, public = read_private_key(path), path.with_name(f"{path.name}.pub")
    if not public.exists():
        with suppress(PermissionError):  # A key that an administrator put in place still signs.
            info = serialization.PublicFormat.SubjectPublicKeyInfo
            _create(public, key.public_key().public_bytes(_PEM, info), 0o644)
    return key


def read_private_key(path: Path) -> Ed25519PrivateKey:
    """From a PEM file."""
    with suppress(ValueError, TypeError, UnsupportedAlgorithm), path.open("rb") as file:
        key = serialization.load_pem_private_key(file.read(_LARGEST), password=None)
        if isinstance(key, Ed25519PrivateKey):
            return key
    raise InputError(f"{path} is not an Ed25519 private key in PEM form, without a password")


def read_public_key(path: Path) -> str:
    """From a PEM file, in hex, as seals name it."""
    with suppress(ValueError, UnsupportedAlgorithm), path.open("rb") as file:
        key = serialization.load_pem_public_key(file.read(_LARGEST))
        if isinstance(key, Ed25519PublicKey):
            return key.public_bytes_raw().hex()
    raise InputError(f"{path} is not an Ed25519 public key in PEM form, such as signing.key.pub")


def public_hex(key: Ed25519PrivateKey) -> str:
    """The public half, as seals name it."""
    return key.public_key().public_bytes_raw().hex()


def is_signed(key: str, text: str, signature: str) -> bool:
    """Whether the holder of the key signed the text. Key and signature are in hex."""
    try:
        public = Ed25519PublicKey.from_public_bytes(bytes.fromhex(key))
        public.verify(bytes.fromhex(signature), text.encode())
    except (InvalidSignature, ValueError):
        return False
    return True


def _create(path: Path, content: bytes, mode: int) -> None:
    """Whole or not at all, and never over a file that another process has just made."""
    with tempfile.NamedTemporaryFile(dir=path.parent) as file, suppress(FileExistsError):
        file.write(content)
        file.flush()
        os.fchmod(file.fileno(), mode)
        os.fsync(file.fileno())
        os.link(file.name, path)
