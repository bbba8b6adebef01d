"""Holds a check against a seed as a rehearsal file's reader does, whoever drafted it."""

from collections.abc import Mapping
from typing import Any

from greenroom.errors import InputError
from greenroom.play.file.document import adopted
from greenroom.play.file.mistakes import Mistakes, Unreadable
from greenroom.play.file.scenario import check_mistakes
from greenroom.play.file.scope import Scope
from greenroom.play.file.seeded import Seeded
from greenroom.play.file.templates import Names
from greenroom.play.file.vendor_routes import VendorRoutes
from greenroom.twins import installed_twins


class Vetter:
    def __init__(self, seed: Mapping[str, Any]) -> None:
        twins = installed_twins()
        self._scope = Scope(Mistakes(), VendorRoutes(twins), None, Seeded(seed, twins), Names({}, {}, {}))

    def mistakes(self, check: Mapping[str, Any]) -> list[str]:
        """What would keep it from running once accepted, in a scenario with no marks, saves or vars."""
        accepted = {key: value for key, value in check.items() if key != "draft"}
        try:
            found = check_mistakes(self._scope, adopted(accepted, "check"), {})
        except (Unreadable, InputError) as error:
            return [str(error)]
        return [message for _, message in found]
