"""A config's `algorithm`. Reading one imports nothing: only `resolved` asks its learner."""

import functools
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, create_model, model_validator

from igroteka.support.documents import Document, respell, validate
from igroteka.support.mistakes import BadValue
from igroteka.support.values import as_known
from igroteka_agents import names


class Algorithm(BaseModel):
    """The learner's `name`, and its settings as further attributes."""

    model_config = ConfigDict(extra="allow", strict=True, frozen=True)

    name: str

    @model_validator(mode="before")
    @classmethod
    def _as_it_is_stored(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        fields = {respell(key): names.name_of(value) for key, value in given.items()}
        if len(fields) < len(given):
            keys = [respell(key) for key in given]
            raise BadValue(f"`{next(key for key in keys if keys.count(key) > 1)}` is given twice")
        if "device" in fields:
            raise BadValue("device belongs at the top of the config, above [algorithm]")
        return fields | {key: as_known(fields[key], names.LEARNERS) for key in {"name"} & {*fields}}

    @property
    def settings(self) -> dict[str, Any]:
        return self.model_dump(exclude={"name"})

    @property
    def learner(self) -> Any:
        return names.learner(self.name)

    @property
    def foreign(self) -> dict[str, str]:
        """The keys that name a user's code, with those names."""
        named = {"name": self.name, "network": self.settings.get("network")}
        return {key: name for key, name in named.items() if name and names.is_foreign(name)}

    @property
    def classes(self) -> dict[str, Any]:
        """What its names stand for, by those names."""
        found = {self.name: self.learner}
        network = self.settings.get("network")
        chosen_from = ["mlp", "cnn", "set"] + ["table", "columns"] * (network == names.AUTO)
        for name in chosen_from if network in (None, names.AUTO) else [network]:
            found[name] = names.network(name)
        return found

    def learner_from(self, source: object) -> Any:
        """A refusal says where the name was given."""
        try:
            return self.learner
        except BadValue as error:
            raise BadValue(f"{source}: algorithm.name: {error}") from None

    def resolved(self, source: object) -> Self:
        """Checked by its learner, and with the defaults filled in."""
        settings = self.learner_from(source).Settings
        table: Any = validate(_table(settings), {"algorithm": self.settings}, source)
        return type(self)(name=self.name, **table.algorithm.model_dump(mode="json"))


@functools.cache
def _table(settings: Any) -> type[Document]:
    """So that a complaint names a key as the config has it."""
    return create_model("Table", __base__=Document, algorithm=(settings, ...))
