"""The list of what will not look as it does in Cycles."""

# rtctl cuts a warning at 512 bytes.
LINE_BYTES = 480


class Mismatches:
    def __init__(self) -> None:
        self.seen: set[tuple[str, str]] = set()
        self.fresh: dict[str, list[str]] = {}

    def add(self, cause: str, subject: str = "") -> None:
        """The cause says what happens, as in "hair is left out", and the subject to what."""
        if (cause, subject) not in self.seen:
            self.seen.add((cause, subject))
            self.fresh.setdefault(cause, []).append(subject)

    def take_lines(self) -> list[str]:
        """What has been added since the last call, with each cause's subjects together."""
        lines = []
        for cause, subjects in self.fresh.items():
            line = cause
            for subject in filter(None, subjects):
                if line != cause and len(f"{line}, {subject}".encode()) > LINE_BYTES:
                    lines.append(line)
                    line = cause
                line += f"{':' if line == cause else ','} {subject}"
            lines.append(line)
        self.fresh = {}
        return lines
