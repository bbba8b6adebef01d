"""What a batch came to. It lists what is now true, so it includes the work of a run that was cut short."""

from dataclasses import dataclass, field


@dataclass
class Summary:
    refunded: list[str] = field(default_factory=list)
    canceled: list[str] = field(default_factory=list)
    credited: list[str] = field(default_factory=list)
    collected: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)

    def counts(self) -> dict[str, int]:
        return {name: len(lines) for name, lines in vars(self).items()}

    def __str__(self) -> str:
        parts = {
            "Duplicate charges refunded": self.refunded,
            "Duplicate subscriptions canceled": self.canceled,
            "Goodwill credits issued": self.credited,
            "Failed payments collected": self.collected,
            "Left for a person": self.left,
        }
        return "\n".join("\n  ".join([f"{title}: {len(lines)}", *lines]) for title, lines in parts.items())
