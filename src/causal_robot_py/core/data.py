"""The base of all plain data: immutable, finite and checked when it is made."""

from pydantic import BaseModel, ConfigDict, ValidationError


class Data(BaseModel):
    """Refuses NaN, infinity and unknown fields, and survives JSON unchanged."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )


def describe_invalid(error: ValidationError) -> str:
    """The first fault that pydantic found, in one line that names the field."""
    fault = error.errors()[0]
    field = ".".join(str(part) for part in fault["loc"]) or error.title
    reason = fault["msg"].removeprefix("Value error, ")
    value = fault["input"]
    got = f" (got {value!r:.60})" if isinstance(value, str | int | float) else ""
    return f"{field}: {reason[0].lower()}{reason[1:]}{got}"
