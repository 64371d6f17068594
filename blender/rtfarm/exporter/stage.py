"""The scene's objects and lamps as pieces of a scene file, kept from frame to frame while they do not change."""

from dataclasses import dataclass, field, replace
from typing import Any

from .baking.textures import ObjectFacts
from .basics import Array, Json, node_tree_of, pointer_of
from .geometry.copies import Copies
from .geometry.parts import Part, PartMaker, Wearer
from .geometry.reader import MeshReader, balls_of
from .geometry.variety import groups_of
from .geometry.walk import Batch, Changes, walk
from .job import Job
from .motion import Shutter
from .output.document import Piece
from .placing import Balls, Lamp, Meshes, place
from .setting.lamps import lamp_of
from .setting.sightlines import Sightlines
from .shading.materials import Look, look_of, reads_of

LEFT_OUT = {"CURVES": "hair is left out", "VOLUME": "volumes are left out",
            "GPENCIL": "Grease Pencil is left out", "GREASEPENCIL": "Grease Pencil is left out"}
# Each is set where Blender's property has not its usual value.
OBJECT_FLAGS = {"_hiddenFromCamera": ("visible_camera", True), "_hiddenFromShadows": ("visible_shadow", True),
                "_hiddenFromDiffuse": ("visible_diffuse", True), "_hiddenFromGlossy": ("visible_glossy", True),
                "_hiddenFromTransmission": ("visible_transmission", True), "_holdout": ("is_holdout", False),
                "_shadowCatcher": ("is_shadow_catcher", False)}
# These stand among the pointers that an entry depends on.
EVERY_FRAME, INSTANCES = -1, -2


@dataclass
class Entry:
    """All that one object in the scene shows."""

    depends_on: "set[int]"
    shown: "list[Lamp | Meshes | Balls]" = field(default_factory=list)
    shapes: "dict[int, Shape]" = field(default_factory=dict)  # by the pointer of the evaluated mesh
    piece: Piece = field(default_factory=Piece)


@dataclass
class Shape:
    """What has been made of an evaluated mesh. It holds until an object that uses it is evaluated again."""

    points: Array
    slots: "dict[int, list[int]]" = field(default_factory=dict)  # those in use, by how many the object has
    parts: "dict[object, Part]" = field(default_factory=dict)


@dataclass
class Wardrobe:
    """What has been made of a material, until it changes."""

    reads: "set[str]"
    looks: "dict[ObjectFacts, tuple[Look, set[str]]]" = field(default_factory=dict)


def blocks_behind(owner: Any) -> "set[int]":
    """A material or lamp, and the groups, images and objects that its nodes name. Movies change unannounced."""
    found, trees = {pointer_of(owner)}, [owner and node_tree_of(owner)]
    for tree in trees:
        for node in tree.nodes if tree else ():
            named = [getattr(node, name, None) for name in ("node_tree", "image", "object")]
            trees += [named[0]] if named[0] and pointer_of(named[0]) not in found else []
            found.update(map(pointer_of, filter(None, named)))
            if named[1] and named[1].source in ("SEQUENCE", "MOVIE"):
                found.add(EVERY_FRAME)
    return found


def materials_of(depsgraph: Any, batch: Batch) -> "list[Any]":
    override = depsgraph.view_layer.material_override
    return [override.evaluated_get(depsgraph)] if override else batch.materials or [None]


def flags_of(batch: Batch, layer: Any) -> Json:
    """An instance is hidden from whatever it or its instancer is."""
    owner, flags = batch.owner.original, {"_name": batch.source.name, "_twoSided": True}
    for item in (batch.owner, batch.source) if batch.is_instance else (batch.owner,):
        flags.update({key: True for key, (name, usual) in OBJECT_FLAGS.items() if getattr(item, name) != usual})
    if owner.holdout_get(view_layer=layer):
        flags["_holdout"] = True
    elif owner.indirect_only_get(view_layer=layer):
        flags["_hiddenFromCamera"] = True
    return flags


class Stage:
    def __init__(self, job: Job, sightlines: Sightlines) -> None:
        self.job, self.maker = job, PartMaker(job, sightlines)
        self.entries: dict[int, Entry] = {}
        self.wardrobes: dict[int, tuple[set[int], Wardrobe]] = {}
        self.fresh_shapes: dict[int, tuple[MeshReader, Shape]] = {}

    def affected_by(self, changes: Changes) -> "set[int]":
        # An object that was not shown may have appeared inside any instance.
        may_add = changes.is_structural or not changes.objects <= self.entries.keys()
        return {key for key, entry in self.entries.items()
                if not entry.depends_on.isdisjoint(changes.blocks) or (may_add and INSTANCES in entry.depends_on)}

    def update(self, depsgraph: Any, changes: Changes) -> None:
        changes.blocks.add(EVERY_FRAME)
        self.wardrobes = {key: kept for key, kept in self.wardrobes.items() if kept[0].isdisjoint(changes.blocks)}
        stale, before = self.affected_by(changes), self.entries
        owners = walk(depsgraph, lambda key: key in stale or key not in before)
        self.entries = {key: before[key] if batches is None else
                        self.make_entry(depsgraph, key, batches, before.get(key), changes)
                        for key, batches in owners.items()}
        self.fresh_shapes = {}

    def pieces(self, changes: Changes, shutter: "Shutter | None") -> "list[Piece]":
        """Takes what has changed while the shutter was open."""
        moving = self.affected_by(changes) if shutter else set()
        return [place(self.job, entry.shown, shutter) if key in moving else entry.piece
                for key, entry in self.entries.items()]

    def make_entry(self, depsgraph: Any, key: int, batches: "list[Batch]", old: "Entry | None",
                   changes: Changes) -> Entry:
        entry = Entry({key, INSTANCES} if not batches or any(batch.is_instance for batch in batches) else {key})
        for batch in batches:
            source = pointer_of(batch.source)
            entry.depends_on.add(source)
            self.note_losses(batch)
            copies = Copies([(key, source, each) for each in batch.random_ids], batch.matrices())
            if batch.kind == "LIGHT":
                entry.depends_on |= blocks_behind(batch.data)
                entry.shown.append(Lamp(copies, lamp_of(self.job, batch)))
            elif batch.kind == "MESH":
                kept = old.shapes if old and {key, source}.isdisjoint(changes.shapes) else {}
                self.add_meshes(depsgraph, entry, batch, copies.drawable(), kept)
            elif batch.kind == "POINTCLOUD" and len(batch.data.points):
                self.add_balls(depsgraph, entry, batch, copies.drawable())
        entry.piece = place(self.job, entry.shown, None)
        return entry

    def note_losses(self, batch: Batch) -> None:
        subject, source = f"'{batch.source.name}'", batch.source.original
        if batch.kind in LEFT_OUT:
            self.job.mismatches.add(LEFT_OUT[batch.kind], subject)
        if any(modifier.type == "PARTICLE_SYSTEM" and modifier.show_render and
               modifier.particle_system.settings.type == "HAIR" and
               modifier.particle_system.settings.render_type == "PATH" for modifier in source.modifiers):
            self.job.mismatches.add(LEFT_OUT["CURVES"], subject)
        linking = getattr(source, "light_linking", None)
        if linking and (linking.receiver_collection or linking.blocker_collection):
            self.job.mismatches.add("light linking is ignored", subject)

    def wardrobe_of(self, material: Any) -> "tuple[set[int], Wardrobe]":
        key = pointer_of(material)
        if key not in self.wardrobes:
            self.wardrobes[key] = blocks_behind(material), Wardrobe(reads_of(self.job, material))
        return self.wardrobes[key]

    def add_balls(self, depsgraph: Any, entry: Entry, batch: Batch, copies: Copies) -> None:
        material, subject = materials_of(depsgraph, batch)[0], f"'{batch.source.name}'"
        entry.depends_on |= self.wardrobe_of(material)[0]
        look = self.look_of(material, ObjectFacts(), subject)
        if look.maps or look.tint or look.to_bake or look.normal_to_bake:
            self.job.mismatches.add("a point cloud has no textures", subject)
        matrices = (copies.matrices[:, None] @ balls_of(batch.data)).reshape(-1, 4, 4)
        entry.shown.append(Balls(matrices, look.keys | {"Maps": {}}, flags_of(batch, depsgraph.view_layer)))

    def add_meshes(self, depsgraph: Any, entry: Entry, batch: Batch, copies: Copies, kept: "dict[int, Shape]") -> None:
        materials = materials_of(depsgraph, batch)
        reads: set[str] = set()
        for material in materials:
            blocks, wardrobe = self.wardrobe_of(material)
            entry.depends_on |= blocks
            reads |= wardrobe.reads
        mesh = batch.data.as_pointer()
        if mesh not in self.fresh_shapes:
            reader = MeshReader(batch.data)
            self.fresh_shapes[mesh] = reader, kept.get(mesh) or Shape(reader.points)
        reader, shape = self.fresh_shapes[mesh]
        entry.shapes[mesh] = shape
        flags = flags_of(batch, depsgraph.view_layer)
        for facts, group in groups_of(self.job, batch, copies, reads):
            parts = self.parts_of(reader, shape, batch, materials, facts, group)
            entry.shown.append(Meshes(group, parts, flags, shape.points))

    def look_of(self, material: Any, facts: ObjectFacts, subject: str) -> Look:
        looks = self.wardrobe_of(material)[1].looks
        if facts not in looks:
            looks[facts] = look_of(self.job, material, facts)
        for loss in sorted(looks[facts][1]):
            self.job.mismatches.add(loss, subject)
        return looks[facts][0]

    def parts_of(self, reader: MeshReader, shape: Shape, batch: Batch, materials: "list[Any]", facts: ObjectFacts,
                 copies: Copies) -> "list[Part]":
        if len(materials) not in shape.slots:
            shape.slots[len(materials)] = reader.used_slots(len(materials))
        parts = []
        for slot in shape.slots[len(materials)]:
            material = materials[slot]
            subject = f"material '{material.name}' on '{batch.source.name}'" if material else ""
            look = self.look_of(material, facts, subject)
            if look.is_invisible:
                continue
            if look.to_bake or look.normal_to_bake:
                wearer = Wearer(material, facts, copies.matrices, is_still(batch), subject)
                parts.append(self.maker.make_baked(reader, reader.loops_of(slot, len(materials)), look, wearer))
                continue
            key = len(materials), slot, tuple(look.coordinates), look.tint, look.tangents
            if key not in shape.parts:
                shape.parts[key] = self.maker.make(reader, reader.loops_of(slot, len(materials)), look)
            elif shape.parts[key].look is not look:
                shape.parts[key] = replace(shape.parts[key], material=look.keys | {"Maps": look.maps}, look=look)
            parts.append(shape.parts[key])
        return parts


def is_still(batch: Batch) -> bool:
    owner = batch.owner.original
    return not (owner.animation_data or owner.parent or owner.constraints or owner.rigid_body)
