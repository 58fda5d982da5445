"""What a kind of model must define."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

import numpy as np

from overfit.core.batch import Array, Batch
from overfit.core.block import Block, Count, Faults, key
from overfit.core.errors import InputError
from overfit.core.layout import Layout
from overfit.core.registry import Definition
from overfit.data.source import Data, Source
from overfit.data.splits import Validation
from overfit.models.ensembles import Averaged, Committee, Ensemble
from overfit.models.features import Features, Terms, columns_of
from overfit.models.filling import Filling
from overfit.models.grid import LambdaRange
from overfit.models.learner import Learner
from overfit.models.losses import ErrorMeasure, error_measure
from overfit.models.penalties import Penalty
from overfit.models.training.learner import Posterior, Trained, Training

Axes = Mapping[str, Sequence[Any]]  # the values of each swept key


@dataclass(frozen=True)
class Setup:
    """The blocks of a config at one point of its sweep, checked and with their defaults."""

    error: str
    data: Data
    model: "Model"
    regularizer: Penalty
    training: Training | None = None
    ensemble: Ensemble | None = None
    validation: Validation | None = None
    members: Sequence["Setup"] = ()  # of an average of variants
    # Dotted keys that have no effect here, each with the reason and the fix.
    idle: Mapping[str, str] = field(default_factory=dict)

    def learner(self, source: Source, axes: Axes) -> Learner:
        """It takes those `axes` that one fit can serve, and says so in `axis` and `targets`."""
        logits = self.model.loss == "cross_entropy"
        if self.members:
            learners = [member.learner(source, {}) for member in self.members]
            return Committee(
                learners, [member.model.described() for member in self.members], logits
            )
        learner, ensemble = self.model.learner(self, source, axes), self.ensemble
        if ensemble and not self.is_bayesian:
            learner = Averaged(learner, ensemble.members, ensemble.type == "bagging", logits)
        return Filling(learner, source.gaps) if source.gaps else learner

    def error_measure(self, layout: Layout, name: str | None = None) -> ErrorMeasure:
        return error_measure(name or self.error, str(self.model.loss), bool(layout.classes))

    @property
    def is_bayesian(self) -> bool:
        return self.ensemble is not None and self.ensemble.type == "bayes"


class Model(Definition, Block):
    """The `model` block of a config."""

    registry: ClassVar[dict[str, Any]] = {}
    always_trained: ClassVar[bool] = False  # whether it needs no `training` block for that
    is_random: ClassVar[bool] = False  # whether it draws on its seed, even without training
    scales_inputs: ClassVar[bool] = False  # whether `scale` maps x to [-1, 1], not its features

    loss: Literal["squared", "cross_entropy"] | None = key(
        "What the fit minimises. Default: `cross_entropy` for classes, else `squared`.", None
    )
    scale: bool | None = key(
        "Scale the inputs inside each fit. Default: true for tables, unless a spline has one.",
        None,
    )
    components: Count | None = key("Keep so many principal components.", None, simpler="smaller")

    @abstractmethod
    def learner(self, setup: Setup, source: Source, axes: Axes) -> Learner: ...

    def described(self) -> dict[str, Any]:
        return {"type": self.type, **self.written()}

    def basis_on(self, layout: Layout, source: Source | None = None) -> Terms:
        """A saved model has no `source`, and brings its own knots."""
        return columns_of(layout)

    def featurize(self, setup: Setup, source: Source) -> Features:
        basis, smooth = self.basis_on(source.layout, source), setup.regularizer.on_function
        if smooth and (basis.curvature is None or self.components):
            raise InputError(
                "Curvature is for splines, bumps, and polynomials of one input, without "
                "`components`. Use such a model, or the type l2.",
                "regularizer.type",
            )
        return Features(basis, bool(self.scale), self.components, self.has_bias, smooth)

    def scales_by_default(self, source: Source) -> bool:
        return not source.synthetic

    def input_range(self, source: Source) -> Array:
        """Of each input as the basis sees it, (d, 2)."""
        if self.scale:
            return np.tile([-1.0, 1.0], (len(source.layout.names), 1))
        if source.box is None:
            raise InputError("The range of these inputs is not known. Set it.", "model.scale")
        return source.box

    def lambda_range(self, setup: Setup, source: Source, batch: Batch) -> LambdaRange:
        """Where `lambda: auto` looks, judged from one trial's rows."""
        size = batch.rows * (float(batch.y.var()) or 1.0)
        return LambdaRange(1e-6 * size, size)

    @property
    def has_bias(self) -> bool:
        return True

    @property
    def layers(self) -> tuple[int, ...]:
        """The hidden units of each layer."""
        return ()

    @property
    def formulas(self) -> Sequence[str] | None:
        """All that it reads of a table, if that is not every column."""
        return None

    @property
    def is_classifier(self) -> bool:
        """Whether a target of numbers must be taken as class labels."""
        return self.loss == "cross_entropy"

    @property
    def gives_probabilities(self) -> bool:
        return self.loss != "squared"

    def simpler(self, parameter: str) -> str | None:
        """The simpler end of `params.PARAMETER`, if it is known."""
        return None

    def objective(self, setup: Setup) -> list[str]:
        """What it minimises, clause by clause."""
        penalty, loss = setup.regularizer, ErrorMeasure.registry[str(self.loss)].label
        clauses = [penalty.objective(f"Ein (mean {loss})")]
        if penalty.lambda_ is not None or penalty.budget is not None:
            bias = "bias penalised" if penalty.penalize_bias else "bias not penalised"
            clauses.append(bias if self.has_bias else "no bias")
        return clauses

    def idle(self) -> dict[str, str]:
        """Dotted keys that have no effect on this model, each with what it would need."""
        idle = {} if self.has_bias else {"regularizer.penalize_bias": "a model with a bias"}
        noise = [] if self.layers else ["regularizer.dropout", "regularizer.activity_noise"]
        return idle | dict.fromkeys(noise, "a network's hidden units")

    def faults(self, setup: Setup) -> Faults:
        """What this model cannot be paired with."""
        return iter(())

    def trained(self, setup: Setup, source: Source, activation: str = "tanh") -> Trained:
        """This model's learner under gradient descent."""
        assert setup.training
        posterior = None
        if setup.ensemble and setup.is_bayesian:
            posterior = Posterior(setup.ensemble.members, known_noise(source))
        return Trained(
            features=self.featurize(setup, source),
            layout=source.layout,
            hidden=self.layers,
            activation=activation,
            loss=str(self.loss),
            regularizer=setup.regularizer,
            training=setup.training,
            posterior=posterior,
            box=source.box,
        )


def known_noise(source: Source) -> float | None:
    """σ² for a posterior, unless it must be estimated."""
    return None if source.noise_variances is None else float(source.noise_variances[0]) or None
