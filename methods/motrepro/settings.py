"""What all settings share. Each package declares its own, so that editing one reruns only the stages that use it."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from motrepro.errors import InputError, unknown

Share = Annotated[float, Field(ge=0, le=1)]


class Settings(BaseModel):
    """Frozen values that refuse a misspelt name."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_names(cls, values: Any) -> Any:
        if isinstance(values, Mapping):
            for name in values:
                if name not in cls.model_fields:
                    raise unknown("setting", name, cls.model_fields)
        return values

    def plain(self) -> dict[str, Any]:
        """As JSON holds them."""
        return self.model_dump(mode="json")

    @classmethod
    def parse(cls, values: object, source: str) -> Self:
        """Validate `values`. An error names `source` and the path to the first bad value."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            first = error.errors()[0]
            where = ": ".join(filter(None, [source, ".".join(map(str, first["loc"]))]))
            if first["type"] == "value_error":
                raise InputError(f"{where}: {first['ctx']['error']}") from None
            found = "" if first["type"] == "missing" else f" (found {first['input']!r})"
            raise InputError(f"{where}: {first['msg']}{found}.") from None


def overridden(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Merge nested settings.

    >>> overridden({"training": {"epochs": 10, "batch": 12}}, {"training": {"epochs": 2}})
    {'training': {'epochs': 2, 'batch': 12}}
    """
    merged = dict(base)
    for name, value in overrides.items():
        nested = isinstance(value, Mapping) and isinstance(base.get(name), Mapping)
        merged[name] = overridden(base[name], value) if nested else value
    return merged
