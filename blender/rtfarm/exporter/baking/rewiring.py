"""Copies of a material, rewired so that what Cycles bakes is the value of one input."""

from collections.abc import Iterator
from typing import Any

from ..shading.graph import Input, by_identifier, group_output
from .oven import Oven

GENERATED_ATTRIBUTE = "rtfarm_generated"
WITHOUT_GENERATED = ("TEX_COORD", "TEX_IMAGE", "TEX_ENVIRONMENT", "TEX_WHITE_NOISE", "TEX_POINTDENSITY", "TEX_IES")


class MaterialCopy:
    def __init__(self, oven: Oven, material: Any) -> None:
        self.material = oven.own(material.original.copy())
        self.trees = [self.material.node_tree]
        for tree in self.trees:
            for node in tree.nodes:
                if node.type == "GROUP" and node.node_tree:
                    node.node_tree = oven.own(node.node_tree.copy())
                    self.trees.append(node.node_tree)

    def nodes(self) -> "Iterator[tuple[Any, Any]]":
        return iter([(tree, node) for tree in self.trees for node in tree.nodes])

    def emit(self, value: Input) -> None:
        """The input belongs to a shader node, so every group on its path was entered by a shader output."""
        tree = self.material.node_tree
        output = tree.get_output_node("CYCLES")
        for link in [*output.inputs["Displacement"].links, *output.inputs["Volume"].links]:
            tree.links.remove(link)
        sink = output.inputs["Surface"]
        for original, identifier in value.path:
            group = tree.nodes[original.name]
            tree.links.new(by_identifier(group.outputs, identifier), sink)
            tree = group.node_tree
            sink = by_identifier(group_output(tree).inputs, identifier)
        source = by_identifier(tree.nodes[value.socket.node.name].inputs, value.socket.identifier).links[0].from_socket
        if value.socket.type == "VALUE":
            number = tree.nodes.new("ShaderNodeMath")
            number.operation, number.inputs[1].default_value = "MAXIMUM", 0
            tree.links.new(source, number.inputs[0])
            source = number.outputs[0]
        emission = tree.nodes.new("ShaderNodeEmission")
        tree.links.new(source, emission.inputs["Color"])
        tree.links.new(emission.outputs[0], sink)

    def set_object(self, main_colors: str, random: float) -> None:
        """Puts in what Cycles would take from the real object, which the baked one cannot stand in for."""
        for tree, node in self.nodes():
            sockets = []
            if node.type == "TEX_COORD":
                sockets = [link.to_socket for link in node.outputs["Generated"].links if not link.is_muted]
            elif node.type.startswith("TEX_") and node.type not in WITHOUT_GENERATED and "Vector" in node.inputs:
                vector = node.inputs["Vector"]
                sockets = [] if any(not link.is_muted for link in vector.links) else [vector]
            elif node.type == "VERTEX_COLOR":
                node.layer_name = node.layer_name or main_colors
            elif node.type == "OBJECT_INFO":
                constant = tree.nodes.new("ShaderNodeValue")
                constant.outputs[0].default_value = random
                for socket in [link.to_socket for link in node.outputs["Random"].links if not link.is_muted]:
                    tree.links.new(constant.outputs[0], socket)
            for socket in sockets:
                attribute = tree.nodes.new("ShaderNodeAttribute")
                attribute.attribute_name = GENERATED_ATTRIBUTE
                tree.links.new(attribute.outputs["Vector"], socket)

    def lay_images_flat(self) -> None:
        """Each image then covers the UV square once."""
        for tree, node in self.nodes():
            if node.type == "TEX_IMAGE":
                for link in node.inputs["Vector"].links:
                    tree.links.remove(link)
                mapping = node.texture_mapping
                mapping.translation, mapping.rotation, mapping.scale = (0, 0, 0), (0, 0, 0), (1, 1, 1)
