"""The network as a kind of model. Its arithmetic is in `training`."""

from typing import Literal

from overfit.core.block import Count, Faults, key
from overfit.core.registry import register
from overfit.data.source import Source
from overfit.models.learner import Learner
from overfit.models.model import Axes, Model, Setup


@register("network")
class NetworkModel(Model):
    """A fully connected network."""

    always_trained = True

    hidden: Count | list[Count] = key(
        "Hidden units, or a list with a number for each layer.",
        symbol="hidden units",
        simpler="smaller",
    )
    activation: Literal["tanh", "logistic", "relu"] = key("Of the hidden units.", "tanh")

    @property
    def layers(self) -> tuple[int, ...]:
        return tuple(self.hidden) if isinstance(self.hidden, list) else (self.hidden,)

    def learner(self, setup: Setup, source: Source, axes: Axes) -> Learner:
        return self.trained(setup, source, self.activation)

    def faults(self, setup: Setup) -> Faults:
        if not self.layers:
            yield "model.hidden", "A network needs a layer. Add one, or use the type linear."
        for name in ("importance", "matrix", "toward"):
            if getattr(setup.regularizer, name) is not None:
                yield f"regularizer.{name}", "This is for linear and polynomial models. Remove it."
