"""What `review` says of a draft."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from greenroom.draft.editing import Found, data
from greenroom.draft.ledger import Ledger
from greenroom.draft.vetting import Vetter
from greenroom.draft.wording import Wording
from greenroom.judge.definitions import DefinitionError, parse_check
from greenroom.play.file.document import read_document
from greenroom.play.file.mistakes import collecting
from greenroom.play.file.seed_building import SeedBuilder
from greenroom.play.file.seed_reading import SeedReader
from greenroom.play.file.values import leaves
from greenroom.twins import installed_twins


@dataclass(frozen=True)
class Account:
    """`meaning` comes from the check itself, and is empty if that cannot be read by itself."""

    name: str
    source: str
    meaning: str
    records: list[str]
    mistakes: list[str]


class Reviewer:
    """Raises InputError if the file or one of its seeds cannot be read."""

    def __init__(self, path: Path) -> None:
        with collecting() as mistakes:
            self._root = read_document(path, mistakes)
        self._folder = path.parent
        self._ledgers: dict[str, Ledger] = {}

    def account(self, draft: Found) -> Account:
        check = {key: value for key, value in data(draft.node).items() if key != "draft"}
        ledger = self._ledger(draft.scenario)
        wording, texts = Wording(ledger), [leaf for _, leaf in leaves(check) if isinstance(leaf, str)]
        try:
            parse_check(check)
            meaning = wording.check(check)
        except DefinitionError:
            meaning = ""
        # Marks, saves and vars are the scenario's, and are held against it once all is accepted.
        is_alone = "<<" not in check and not any("${" in text.replace("$${", "") for text in texts)
        mistakes = [each for each in Vetter(ledger.seed).mistakes(check) if not each.startswith("no step")]
        name, source = (str(check.get(key) or "").replace("$${", "${") for key in ("name", "source"))
        return Account(name, source, meaning, wording.records(check), mistakes if is_alone else [])

    def _ledger(self, scenario: int) -> Ledger:
        own = self._root["scenarios"][scenario]["seed"]
        if (key := repr(own.value)) not in self._ledgers:
            twins = installed_twins()
            with collecting() as mistakes:
                reader = SeedReader(twins, mistakes)
                seed = reader.read(self._root["seed"], self._folder).plus(reader.read(own, self._folder))
                built: Any = SeedBuilder(twins, mistakes).build(seed)
            self._ledgers[key] = Ledger(built)
        return self._ledgers[key]
