"""Writes small glTF 2 files, for the examples, the model tests and the Cycles benchmark."""

import base64
import json
import math
import struct
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

Rows = Sequence[Sequence[float]]
Vector = tuple[float, float, float]

FLOAT, UNSIGNED_SHORT = 5126, 5123
QUAD = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]
QUAD_UVS = [(0, 1), (1, 1), (1, 0), (0, 0)]
QUAD_INDICES = [0, 1, 2, 0, 2, 3]


class Gltf:
    def __init__(self) -> None:
        self.document: dict[str, Any] = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": []}]}
        self.binary = b""

    def add(self, kind: str, item: dict[str, Any]) -> int:
        """Appends to one of the document's lists, and returns the index."""
        self.document.setdefault(kind, []).append(item)
        for name in item.get("extensions", {}):
            if name not in self.document.setdefault("extensionsUsed", []):
                self.document["extensionsUsed"].append(name)
        return len(self.document[kind]) - 1

    def view(self, data: bytes) -> int:
        index = self.add("bufferViews", {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data)})
        self.binary += data + bytes(-len(data) % 4)
        return index

    def vectors(self, rows: Rows) -> int:
        data = struct.pack(f"<{len(rows) * len(rows[0])}f", *(value for row in rows for value in row))
        return self.add("accessors", {
            "bufferView": self.view(data), "componentType": FLOAT, "count": len(rows), "type": f"VEC{len(rows[0])}",
            "min": [min(column) for column in zip(*rows)], "max": [max(column) for column in zip(*rows)]})

    def mesh(self, positions: Rows, indices: Sequence[int], material: int | None = None, **attributes: Rows) -> int:
        view = self.view(struct.pack(f"<{len(indices)}H", *indices))
        primitive: dict[str, Any] = {
            "attributes": {name: self.vectors(rows) for name, rows in {"POSITION": positions, **attributes}.items()},
            "indices": self.add("accessors", {
                "bufferView": view, "componentType": UNSIGNED_SHORT, "count": len(indices), "type": "SCALAR"})}
        if material is not None:
            primitive["material"] = material
        return self.add("meshes", {"primitives": [primitive]})

    def quad(self, material: int | None = None, **attributes: Rows) -> int:
        """A square of side 2 that faces +z."""
        attributes.setdefault("TEXCOORD_0", QUAD_UVS)
        return self.mesh(QUAD, QUAD_INDICES, material, **attributes)

    def surface(self, at: Callable[[float, float], tuple[Vector, Vector]], columns: int, rows: int,
                material: int) -> int:
        """A grid of quads. The function takes two angles of a full turn, and gives a point and its normal."""
        spots = [at(math.tau * column / columns, math.tau * row / rows)
                 for row in range(rows + 1) for column in range(columns + 1)]
        indices = [row * (columns + 1) + column + step for row in range(rows) for column in range(columns)
                   for step in (0, 1, columns + 2, 0, columns + 2, columns + 1)]
        return self.mesh([spot[0] for spot in spots], indices, material, NORMAL=[spot[1] for spot in spots])

    def material(self, color: Sequence[float] = (1, 1, 1), metallic: float = 0, roughness: float = 1,
                 pbr: dict[str, Any] | None = None, **rest: Any) -> int:
        factors = {"baseColorFactor": [*color, 1][:4], "metallicFactor": metallic, "roughnessFactor": roughness}
        return self.add("materials", {"pbrMetallicRoughness": {**factors, **(pbr or {})}, **rest})

    def texture(self, png: bytes, **sampler: int) -> int:
        image = self.add("images", {"bufferView": self.view(png), "mimeType": "image/png"})
        return self.add("textures", {"source": image, "sampler": self.add("samplers", dict(sampler))})

    def place(self, **node: Any) -> int:
        """Adds a node at the root of the scene."""
        index = self.add("nodes", node)
        self.document["scenes"][0]["nodes"].append(index)
        return index

    def camera(self, yfov: float, aspect: float, **node: Any) -> int:
        lens = {"yfov": yfov, "aspectRatio": aspect, "znear": 0.01}
        return self.place(camera=self.add("cameras", {"type": "perspective", "perspective": lens}), **node)

    def light(self, light: dict[str, Any], **node: Any) -> int:
        extension = self.document.setdefault("extensions", {}).setdefault("KHR_lights_punctual", {"lights": []})
        extension["lights"].append(light)
        return self.place(extensions={"KHR_lights_punctual": {"light": len(extension["lights"]) - 1}}, **node)

    def clip(self, name: str, times: Sequence[float], tracks: dict[tuple[int, str], Rows]) -> int:
        """Linear tracks, by node and path, that share their keys' times."""
        keys = self.vectors([[time] for time in times])
        self.document["accessors"][keys]["type"] = "SCALAR"
        return self.add("animations", {
            "name": name, "samplers": [{"input": keys, "output": self.vectors(rows)} for rows in tracks.values()],
            "channels": [{"sampler": index, "target": {"node": node, "path": path}}
                         for index, (node, path) in enumerate(tracks)]})

    def write(self, path: Path, buffer_uri: str | None = None) -> Path:
        """A .glb, or else JSON with its buffer inline. With buffer_uri, the caller writes the buffer there."""
        buffer: dict[str, Any] = {"byteLength": len(self.binary)}
        is_binary = path.suffix.lower() == ".glb"
        if not is_binary:
            inline = "data:application/octet-stream;base64," + base64.b64encode(self.binary).decode()
            buffer["uri"] = buffer_uri or inline
        text = json.dumps({**self.document, "buffers": [buffer]}, separators=(",", ":")).encode()
        if is_binary:
            text += b" " * (-len(text) % 4)
            chunks = struct.pack("<I4s", len(text), b"JSON") + text
            chunks += struct.pack("<I4s", len(self.binary), b"BIN") + self.binary
            text = struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
        path.write_bytes(text)
        return path


def rotation(degrees: float, axis: Vector) -> list[float]:
    """A node's rotation about a unit axis."""
    half = math.radians(degrees) / 2
    return [*(math.sin(half) * part for part in axis), math.cos(half)]
