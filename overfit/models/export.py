"""A chosen model as plain JSON values, and its predictions from those alone."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from overfit.core.batch import Array
from overfit.core.errors import InputError
from overfit.core.layout import Layout
from overfit.data.source import Source
from overfit.models.filling import fill, medians
from overfit.models.learner import Path
from overfit.models.losses import expected_codes
from overfit.models.model import Model
from overfit.models.training.network import ACTIVATIONS


def describe_model(
    model: Model, source: Source, x: Array, exported: dict[str, Any] | None
) -> dict[str, Any]:
    """A model that was trained on x (N, d).

    A missing input takes its value in `fill`. Then each member maps the inputs into its `box`,
    expands them, and applies its `layers`.
    """
    pieces = np.array_split(x[None], x.shape[1] // 8 + 1, axis=2)  # sorting takes a copy
    values = np.concatenate([medians(piece)[0, 0] for piece in pieces])
    x = fill(x, values)
    return {
        "header": list(source.header),
        "reading": dict(source.reading),
        "model": model.described(),
        "layout": asdict(source.layout),
        "ranges": np.stack([x.min(0), x.max(0)], axis=1).tolist(),
        "fill": values.tolist(),
        "members": exported and exported.get("members", [exported]),
    }


@dataclass(frozen=True)
class SavedModel:
    document: dict[str, Any]
    # A fit that JSON cannot hold stands in for the members, for as long as the process lasts.
    definition: Model | None = None
    fitted: Path | None = None

    @cached_property
    def layout(self) -> Layout:
        return TypeAdapter(Layout).validate_python(self.document["layout"])

    @cached_property
    def model(self) -> Model:
        if self.definition:
            return self.definition
        keys = dict(self.document["model"])
        if (name := keys.pop("type")) not in Model.registry:
            raise InputError(f"The model's type, {name}, is not ours. Give its file with --plugin.")
        return Model.registry[name].model_validate(keys)

    def outside(self, x: Array) -> Array:
        """Which inputs (M, d) lie beyond the range of the training rows."""
        low, high = np.array(self.document["ranges"]).reshape(-1, 2).T
        return (x < low) | (x > high)

    def estimate(self, x: Array) -> Array:
        """E[y] (M, R) for inputs (M, d); for classes, of their ±1 codes."""
        x = fill(x, np.array(self.document.get("fill", np.nan)))  # format 1 has none
        members = self.document["members"]
        if members and "model" in members[0]:  # an average of models of different forms
            return np.mean([SavedModel(self.document | one).estimate(x) for one in members], axis=0)
        if self.fitted is None:
            outputs = [self._outputs(member, x) for member in members]
        else:
            outputs = [self.fitted.predict(x[None])[0, ..., 0]]
        if self.model.loss == "cross_entropy":
            outputs = [expected_codes(logits, 1) for logits in outputs]
        return np.mean(outputs, axis=0)

    def _outputs(self, member: dict[str, Any], x: Array) -> Array:
        if box := member["box"]:
            x = (x - np.array(box["centre"])) * np.array(box["factor"])
        knots = np.array([member["knots"]], float) if member.get("knots") else None
        signal = self.model.basis_on(self.layout)(x[None], knots)[0]
        for depth, layer in enumerate(member["layers"]):
            if depth:
                signal = ACTIVATIONS[member["activation"]].apply(signal)
            weights = np.array(layer["weights"], float).reshape(signal.shape[1], len(layer["bias"]))
            signal = signal @ weights + np.array(layer["bias"], float)
        return signal
