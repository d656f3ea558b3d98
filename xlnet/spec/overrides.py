"""Options, such as --hidden, as keys of a spec."""

from collections.abc import Mapping

from xlnet.errors import InputError
from xlnet.spec.parsing import Settings
from xlnet.spec.schema import Data, NetworkSpec, Training, Workbook

_SECTIONS = {"data": Data, "network": NetworkSpec, "training": Training, "workbook": Workbook}


def by_section(overrides: Mapping[str, object]) -> Settings:
    homes = {key: name for name, kind in _SECTIONS.items() for key in kind.__struct_fields__}
    changes: Settings = {}
    homes["pretrain"] = "pretraining"
    for key, value in overrides.items():
        if key not in homes:
            raise InputError(f"There is no setting '{key}'. The settings are {', '.join(homes)}.")
        changes.setdefault(homes[key], {})[key] = value
    return changes
