"""The farm's address and token. They live in a file of their own, so that no .blend file ever holds them."""

import functools
import json
import os
from pathlib import Path
from typing import Any

import bpy

DEFAULTS = {"address": "127.0.0.1:7480", "token": "", "certificate": ""}


def login_path() -> Path:
    return Path(bpy.utils.user_resource("CONFIG", create=True)) / "rtfarm.json"


@functools.cache
def login() -> "dict[str, str]":
    try:
        return DEFAULTS | {name: str(value) for name, value in json.loads(login_path().read_bytes()).items()}
    except (OSError, ValueError, AttributeError):
        return dict(DEFAULTS)


def remember(name: str, value: str) -> None:
    login()[name] = value.strip()
    with open(os.open(login_path(), os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w", encoding="utf-8") as file:
        json.dump(login(), file)


def login_property(key: str, **options: Any) -> Any:
    """Blender stores nothing for a property that has its own getter and setter."""
    return bpy.props.StringProperty(get=lambda _: login()[key], set=lambda _, value: remember(key, value), **options)
