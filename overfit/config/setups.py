"""From a variant at one point of its sweep to a complete setup, or to what is wrong with it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from overfit.config import keys
from overfit.config.document import Document
from overfit.config.parsing import parse
from overfit.config.schema import Config
from overfit.config.values import AUTO
from overfit.config.variants import Variant, nest
from overfit.core.block import Faults, PythonObject
from overfit.core.errors import InputError, suggest
from overfit.core.registry import blamed
from overfit.data.source import Data, Needs, Source
from overfit.data.splits import METHOD_OF
from overfit.models.losses import ErrorMeasure
from overfit.models.model import Model, Setup
from overfit.models.penalties import STEP_KEYS, NoPenalty
from overfit.models.training.learner import Training

Point = dict[str, Any]  # a value for each of some swept keys


def combinations(axes: Mapping[str, Sequence[Any]]) -> list[Point]:
    """The first axis changes slowest."""
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


class Setups:
    """Makes the setups of one config. Some defaults depend on all its variants."""

    def __init__(self, config: Config, variants: Sequence[Variant], document: Document) -> None:
        self._bias_variance, self._memory = config.bias_variance, config.memory
        self._variants = {str(variant.name): variant for variant in variants if variant.name}
        self._sources: dict[tuple[bool, str], Source] = {}
        models: list[Model] = []
        for variant in variants:
            with document.blame(variant.name):
                models += [] if _is_average(variant) else _models(variant)
        self._models = models
        named = (key for v in variants for key in v.named if v.values.get(key, key) is not None)
        self._any_trained = "training" in map(keys.block_of, named)
        self._any_trained |= any(model.always_trained for model in models)
        # If every model names its features, no other column is used, or costs a row.
        formulas = [model.formulas for model in models]
        self._formulas = [f for own in formulas for f in own or ()] if all(formulas) else None

    def at(self, variant: Variant, point: Point) -> Setup:
        if _is_average(variant):
            return self._average(variant, point)
        written = nest(variant.values | point)
        idle: dict[str, str] = {}
        blocks = {name: _block(name, written.get(name), idle) for name in keys.BLOCKS}
        setup = Setup(_error(written.get("error")), **blocks)
        setup = self._with_defaults(replace(setup, data=setup.data.with_defaults()))
        setup = _without(setup, idle | _explained(_idle(setup)))
        for key, message in self._faults(setup, self.source(setup)):
            raise InputError(message, key)
        return setup

    def source(self, setup: Setup, outputs: Sequence[Data] = ()) -> Source:
        """Each distinct one is made once. `outputs` are blocks whose targets share each fit."""
        error = ErrorMeasure.registry.get(setup.error)
        classes = setup.model.is_classifier or bool(error and error.needs_classes)
        blocks = repr(outputs or [setup.data])
        if (classes, blocks) not in self._sources:
            source = setup.data.source(Needs(classes, self._formulas, outputs, self._memory))
            # Asking for classes changes nothing where the target has them anyway.
            known = self._sources.setdefault((bool(source.layout.classes), blocks), source)
            self._sources[classes, blocks] = known
        return self._sources[classes, blocks]

    def data_at(self, variant: Variant, point: Point) -> Data:
        return _block("data", nest(variant.values | point).get("data"), {}).with_defaults()

    def _average(self, variant: Variant, point: Point) -> Setup:
        """It has its own data and validation, and borrows the rest from its members."""
        own = nest(variant.values | point)
        ensemble = _block("ensemble", own["ensemble"], {})
        if not ensemble.of:
            raise InputError("Name the variants to average, as in [a, b].", "ensemble.of")
        members = [self._member(name, point) for name in ensemble.of]
        first, data = members[0], self.data_at(variant, point)
        for name, member in zip(ensemble.of, members, strict=True):
            if (member.data, member.model.loss) != (data, first.model.loss):
                message = f"'{name}' has other data or another loss. Average variants that agree."
                raise InputError(message, "ensemble.of")
        borrowed = {key for key in [*keys.every_key(), *variant.named] if keys.is_candidate(key)}
        idle = dict.fromkeys(
            borrowed - {"ensemble", "ensemble.type", "ensemble.of"},
            "This has no effect on an average of variants. Set it in those.",
        )
        validation = _block("validation", own.get("validation"), {})
        setup = Setup(
            _error(own.get("error")), data, first.model, NoPenalty(), None, ensemble, validation
        )
        setup = replace(self._with_defaults(setup), training=None, members=members)
        return _without(setup, _explained(_idle(setup)) | idle, keep=keys.CANDIDATE_BLOCKS)

    def _member(self, name: str, point: Point) -> Setup:
        """A variant at the same conditions."""
        if name not in self._variants or _is_average(self._variants[name]):
            others = [other for other, known in self._variants.items() if not _is_average(known)]
            hint = suggest(name, others) if others else "Add it under `compare`."
            raise InputError(f"There is no variant '{name}' to average. {hint}", "ensemble.of")
        variant = self._variants[name]
        at = {k: point.get(k, axis[0]) if axis != AUTO else 1.0 for k, axis in variant.axes.items()}
        setup = self.at(variant, at)
        for key, axis in variant.axes.items():
            shared = key in point and not keys.is_candidate(key)
            if len(axis) > 1 and not shared and key not in setup.idle:
                message = f"'{name}' sweeps {keys.short(key)}. Give it one value to average it."
                raise InputError(message, "ensemble.of")
        return setup

    def _with_defaults(self, setup: Setup) -> Setup:
        """All but the fold counts, which depend on the rows."""
        source, validation, training = self.source(setup), setup.validation, setup.training
        classes = bool(source.layout.classes)
        loss = "cross_entropy" if classes else "squared"
        model = setup.model.filled(loss=loss, scale=setup.model.scales_by_default(source))
        error = setup.error or str(model.loss)
        if not setup.error and error == "cross_entropy":
            error = (
                error if any(m.gives_probabilities for m in self._models) else "misclassification"
            )
        if training or model.always_trained:
            training = (training or Training()).with_defaults(
                model.layers, validated=bool(validation)
            )
        if validation:
            method = "holdout" if {"size", "refit"} & validation.model_fields_set else "kfold"
            validation = validation.filled(method=method, refit=not self._any_trained)
        return replace(setup, error=error, model=model, training=training, validation=validation)

    def _faults(self, setup: Setup, source: Source) -> Faults:
        """Pairings that make no sense."""
        model, layout = setup.model, source.layout
        error, squared = ErrorMeasure.registry[setup.error], model.loss == "squared"
        if not layout.classes and (not squared or error.needs_classes):
            key = "error" if squared else "model.loss"
            yield key, "This needs class labels, and the target is a number. Use squared."
        if error.needs_probabilities and not model.gives_probabilities:
            who = "Squared loss" if squared else model.objective(setup)[0]
            yield "error", f"{who} gives no probabilities. Use misclassification."
        yield from model.faults(setup)
        yield from _training_faults(setup, source)
        trained = setup.training is not None
        yield from setup.regularizer.faults(
            trained=trained, squared=squared, outputs=layout.outputs
        )
        yield from _ensemble_faults(setup)
        if self._bias_variance and not (source.has_twins and setup.error == "squared"):
            fix = "Draw `n` rows of legendre, function or linear data, under squared error."
            yield "bias_variance", f"This needs a known numeric target. {fix}"


def _is_average(variant: Variant) -> bool:
    return variant.values.get("ensemble.type") == "average"


def _models(variant: Variant) -> Iterator[Model]:
    own = {key: axis for key, axis in variant.axes.items() if keys.block_of(key) == "model"}
    for point in combinations(own):
        yield _block("model", nest(variant.values | point).get("model"), {})


def _block(name: str, written: dict[str, Any] | None, idle: dict[str, str]) -> Any:
    """The block, checked. Keys that belong to other types than its own are noted in `idle`."""
    if name not in keys.FAMILIES:
        return None if written is None else parse(keys.BLOCKS[name], written, name)
    values = dict(written or {})
    kind = _kind(name, values)
    for key in values.keys() - kind.key_fields().keys():
        owners = [t for t, other in keys.kinds(name).items() if key in other.key_fields()]
        idle[f"{name}.{key}"] = (
            f"This has no effect on {name} of type {kind.type}. "
            f"Remove it, or use the type {' or '.join(owners)}."
        )
        if isinstance(dropped := values.pop(key), dict):
            idle |= {f"{name}.{key}.{inner}": idle[f"{name}.{key}"] for inner in dropped}
    for key, value in values.items():
        if isinstance(value, str) and value.startswith(PythonObject.PREFIX):
            fix = f"Pass it again, as in overfit.run(config, set={{'{key}': ...}})."
            raise InputError(
                f"This was an object in Python, which no file holds. {fix}", f"{name}.{key}"
            )
    with blamed(kind.__name__, "its keys are declared with overfit.key"):
        return parse(kind, values, name)


def _kind(name: str, values: dict[str, Any]) -> Any:
    """The registered class that a block's `type` names, which is taken out of its values."""
    kinds, wanted = keys.kinds(name), values.pop("type", None)
    if wanted is None and name == "regularizer":
        wanted = "l2" if values.keys() & {"lambda", "budget"} else "none"
    if wanted is None:
        raise InputError(f"This key is missing. Add one of: {', '.join(kinds)}.", f"{name}.type")
    return keys.kind(name, wanted)


def _error(name: Any) -> str:
    """Empty until the loss is known, if the config names none."""
    if name is not None and str(name) not in ErrorMeasure.registry:
        raise InputError(keys.unknown("error", name, ErrorMeasure.registry), "error")
    return name or ""


def _idle(setup: Setup) -> dict[str, str]:
    """The keys that mean nothing in a setup, each with what it would need."""
    idle = setup.data.idle() | setup.regularizer.idle()
    if setup.training is None:
        idle |= {f"regularizer.{key}": "a network, or a `training` block" for key in STEP_KEYS}
        if setup.is_bayesian:
            idle["ensemble.members"] = "a trained model (this posterior is exact)"
    if setup.ensemble and setup.ensemble.type != "average":
        idle["ensemble.of"] = "the type average"
    for key, method in METHOD_OF.items():
        if setup.validation and setup.validation.method != method:
            idle[f"validation.{key}"] = f"the method {method}"
    if setup.validation and not setup.validation.holds_out:
        idle["validation.rule"] = "held-out rows, which give a standard error"
    return setup.model.idle() | idle


def _explained(idle: dict[str, str]) -> dict[str, str]:
    fix = "Add that, or remove this."
    return {key: f"This has no effect without {needs}. {fix}" for key, needs in idle.items()}


def _without(setup: Setup, idle: dict[str, str], keep: Sequence[str] = ()) -> Setup:
    """With its idle keys noted and, but in the blocks to `keep`, at their defaults."""
    blocks = {
        name: block.without(*(keys.short(key) for key in idle if keys.block_of(key) == name))
        for name in keys.BLOCKS
        if name not in keep and (block := getattr(setup, name))
    }
    return replace(setup, **blocks, idle=idle)


def _training_faults(setup: Setup, source: Source) -> Faults:
    if (training := setup.training) is None:
        return
    if training.early_stopping and setup.validation is None:
        yield "training.early_stopping", "This needs held-out rows. Add `validation`."
    if training.patience and not training.early_stopping:
        yield "training.patience", "This needs early stopping. Add `validation`, and leave it on."
    if training.augment and source.layout.image is None:
        yield "training.augment", "This needs images, such as glyphs. Use input_noise."


def _ensemble_faults(setup: Setup) -> Faults:
    if setup.ensemble is None:
        return
    training, penalty = setup.training, setup.regularizer
    random = setup.model.is_random or (training and (training.init_scale or training.batch_size))
    if setup.ensemble.type == "average":
        yield "ensemble.type", "An average cannot be swept. Make it a variant under `compare`."
    if setup.ensemble.type == "restarts" and not random:
        yield "ensemble.type", "Every restart would give the same fit. Use bagging, or a network."
    if setup.is_bayesian and not (penalty.quadratic and penalty.lambda_ is not None):
        yield "ensemble.type", "The prior comes from an l2 penalty. Give the regularizer a lambda."
    if setup.is_bayesian and training is None and setup.model.loss != "squared":
        yield "ensemble.type", "With cross_entropy this must be sampled. Add `training: {}`."
