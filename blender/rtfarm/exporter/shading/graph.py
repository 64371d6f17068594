"""Follows the links of a shader node tree through reroutes, muted nodes and groups."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..basics import Array

LUMINANCE = np.array([0.2126729, 0.7151522, 0.0721750])


@dataclass(frozen=True)
class Output:
    """An output socket, and the group nodes that lead to it, each with the output by which it was entered."""

    socket: Any
    path: "tuple[tuple[Any, str], ...]"

    @property
    def node(self) -> Any:
        return self.socket.node

    @property
    def kind(self) -> str:
        return str(self.socket.node.type)

    def input(self, *names: "str | int") -> "Input":
        """The first of these that the node has, since Blender's versions name them differently."""
        inputs = self.node.inputs
        return next(Input(inputs[name] if isinstance(name, int) else by_identifier(inputs, name), self.path)
                    for name in names if isinstance(name, int) or self.has(name))

    def has(self, name: str) -> bool:
        return by_identifier(self.node.inputs, name) is not None

    def inputs(self) -> "list[Input]":
        return [Input(socket, self.path) for socket in self.node.inputs if socket.enabled]


@dataclass(frozen=True)
class Input:
    socket: Any
    path: "tuple[tuple[Any, str], ...]" = ()

    def chain(self) -> "tuple[list[Input], Output | None]":
        """The inputs through which its value comes, from itself on, and the node that makes the value, if any."""
        inputs = [self]
        while True:
            last = inputs[-1]
            link = next((link for link in last.socket.links if link.is_valid and not link.is_muted), None)
            if link is None:
                return inputs, None
            output = Output(link.from_socket, last.path)
            if output.kind not in ("REROUTE", "GROUP", "GROUP_INPUT") and not output.node.mute:
                return inputs, output
            before = input_behind(output)
            if before is None:
                return inputs, None
            inputs.append(before)

    def source(self) -> "Output | None":
        return self.chain()[1]

    def constant(self) -> "Array | None":
        """One number or three, if they can be read off without evaluating a node."""
        inputs, source = self.chain()
        if source and source.kind not in ("RGB", "VALUE"):
            return None
        sockets = [each.socket for each in inputs] + ([source.socket] if source else [])
        value = np.array(getattr(sockets[-1], "default_value", 0), float).reshape(-1)[:3]
        for giver, taker in zip(sockets[::-1], sockets[-2::-1]):
            if taker.type not in ("RGBA", "VECTOR", "SHADER") and len(value) == 3:
                value = np.array([value @ LUMINANCE if giver.type == "RGBA" else value.mean()])
        return value


def by_identifier(sockets: Any, identifier: str) -> Any:
    return next((socket for socket in sockets if socket.identifier == identifier), None)


def group_output(tree: Any) -> Any:
    return next((node for node in tree.nodes if node.type == "GROUP_OUTPUT" and node.is_active_output), None)


def input_behind(output: Output) -> "Input | None":
    """For a node that only passes a value on."""
    node, path, identifier = output.node, output.path, output.socket.identifier
    if node.mute:
        socket = next((link.from_socket for link in node.internal_links if link.to_socket == output.socket), None)
    elif node.type == "REROUTE":
        socket = node.inputs[0]
    elif node.type == "GROUP":
        end = node.node_tree and group_output(node.node_tree)
        socket, path = end and by_identifier(end.inputs, identifier), (*path, (node, identifier))
    else:
        socket, path = by_identifier(path[-1][0].inputs, identifier) if path else None, path[:-1]
    return Input(socket, path) if socket else None


def tree_input(tree: Any, name: str) -> "Input | None":
    """An input of the output node that Cycles uses."""
    node = tree.get_output_node("CYCLES")
    return Input(node.inputs[name]) if node else None


def tree_source(tree: Any, name: str) -> "Output | None":
    start = tree_input(tree, name)
    return start.source() if start else None
