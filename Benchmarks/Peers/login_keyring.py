"""Writes gnome-keyring's file directly. It rewrites that file at every add, so filling it through the bus takes hours."""

import hashlib
import os
import struct
import time
from pathlib import Path

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

PASSWORD = "bench-password"
ITERATIONS = 2000


def number(value: int) -> bytes:
    return struct.pack(">I", value)


def text(value: str) -> bytes:
    return number(len(value)) + value.encode()


def attributes(values: dict[str, str]) -> bytes:
    return number(len(values)) + b"".join(text(name) + number(0) + text(value) for name, value in values.items())


def write_login_keyring(home: Path, items: list[tuple[str, str, str]]) -> None:
    dates = struct.pack(">Q", int(time.time())) * 2
    clear, hidden = bytearray(), bytearray()
    for position, (service, account, secret) in enumerate(items, start=1):
        values = {"account": account, "app": "bench", "service": service}
        clear += number(position) + number(0)
        clear += attributes({name: hashlib.md5(value.encode()).hexdigest() for name, value in values.items()})
        hidden += text(service) + text(secret) + dates + number(0xFFFFFFFF) + bytes(16) + attributes(values) + number(0)
    hidden += bytes(-len(hidden) % 16)

    salt = os.urandom(8)
    key = PASSWORD.encode() + salt
    for _ in range(ITERATIONS):
        key = hashlib.sha256(key).digest()
    sealed = Cipher(algorithms.AES(key[:16]), modes.CBC(key[16:])).encryptor().update(hashlib.md5(hidden).digest() + hidden)

    header = b"GnomeKeyring\n\r\0\n" + bytes(4) + text("Login") + dates + bytes(8) + number(ITERATIONS) + salt + bytes(16)
    folder = home / ".local/share/keyrings"
    folder.mkdir(parents=True)
    (folder / "login.keyring").write_bytes(header + number(len(items)) + clear + number(len(sealed)) + sealed)
