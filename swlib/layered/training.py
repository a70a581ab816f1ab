"""Online back-propagation for any list of wirings."""

import itertools
import reprlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
lazy import pandas as pd

from swlib._core.validation import Seed, check_integer, check_list, make_rng
from swlib.layered.batches import select_batch_class, transpose_to_lanes
from swlib.layered.patterns import MAX_INPUT, Patterns, check_pattern_array, check_patterns
from swlib.layered.trainer import (
    MAX_SCORES,
    SCORE_NAMES,
    Init,
    check_init,
    check_rate,
    make_trainer,
)
from swlib.layered.units import Model, Units
from swlib.layered.wide import WideBatch
from swlib.layered.wiring import Wiring


@dataclass(frozen=True, repr=False, eq=False)
class Training:
    """The result of `train`. Each net is one run.

    Attributes
    ----------
    models
        The trained parameters of each net.
    steps
        The step of each checkpoint, ascending.
    scores
        For each score column of `curves`, an array of shape (runs, checkpoints).

    Examples
    --------
    >>> from swlib.layered import layered_net, train
    >>> result = train(layered_net([2, 3, 1]), [[0, 1], [1, 0]], [0, 1], steps=4, seed=0)
    >>> result.steps.tolist(), result.scores["error"].shape
    ([0, 2, 4], (1, 3))
    """

    models: list[Model]
    steps: np.ndarray
    scores: dict[str, np.ndarray]

    def __repr__(self) -> str:
        return (
            f"Training({len(self.models):,} nets, {self.steps[-1]:,} steps, "
            f"mean error {self.scores['error'][:, -1].mean():.3g})"
        )

    def curves(self) -> pd.DataFrame:
        """Return the learning curves.

        Returns
        -------
        pandas.DataFrame
            A row for each `run` and `step`. `error` is the mean of `(output - target)**2` over
            patterns and outputs. `misclassified` is the fraction of patterns whose largest output
            is not at their largest target, or whose only output is on the wrong side of 0.5; it
            is meaningful only for class targets. `test_error` and `test_misclassified` are the
            same for the held-out patterns, if there are any.

        Examples
        --------
        >>> from swlib.layered import layered_net, train
        >>> result = train(layered_net([2, 3, 1]), [[0, 1], [1, 0]], [0, 1], steps=4, seed=0)
        >>> list(result.curves().columns)
        ['run', 'step', 'error', 'misclassified']
        """
        runs, checkpoint = np.indices(self.scores["error"].shape).reshape(2, -1)
        columns = {name: values.ravel() for name, values in self.scores.items()}
        return pd.DataFrame({"run": runs, "step": self.steps[checkpoint], **columns})

    def predict(self, inputs: ArrayLike) -> np.ndarray:
        """Compute the outputs of each trained net.

        Parameters
        ----------
        inputs
            Shape (patterns, inputs), or (runs, patterns, inputs) for a separate set per net.

        Returns
        -------
        numpy.ndarray
            float32 outputs from 0 to 1, with shape (runs, patterns, outputs).

        Raises
        ------
        ValueError
            If `inputs` has the wrong shape, or a value that is NaN or above 1e6 in magnitude.

        Examples
        --------
        >>> from swlib.layered import layered_net, train
        >>> result = train(layered_net([2, 3, 1]), [[0, 1], [1, 0]], [0, 1], steps=4, seed=0)
        >>> result.predict([[0, 0], [1, 1]]).shape
        (1, 2, 1)
        """
        layers = self.models[0].wiring.layers
        values = check_pattern_array(
            "inputs", inputs, len(self.models), layers[0], -MAX_INPUT, MAX_INPUT
        )
        return np.stack(
            [
                WideBatch([model]).predict(transpose_to_lanes(values, [run], 1))
                for run, model in enumerate(self.models)
            ]
        )

    def gradients(self, inputs: ArrayLike, targets: ArrayLike) -> pd.DataFrame:
        """Measure the magnitude of the back-propagated gradient in each layer.

        Train for 0 steps to measure it at initialisation.

        Parameters
        ----------
        inputs
            Shape (patterns, inputs), or (runs, patterns, inputs) for a separate set per net.
        targets
            Values from 0 to 1, with shape (patterns, outputs) or (runs, patterns, outputs).

        Returns
        -------
        pandas.DataFrame
            A row for each `run` and `layer` after the input. `gradient` is the root mean square
            of d(loss)/d(preactivation), over the patterns and the layer's neurons.

        Raises
        ------
        ValueError
            If an array has the wrong shape or a value out of range.

        Examples
        --------
        >>> from swlib.layered import layered_net, train
        >>> result = train(layered_net([2, 3, 1]), [[0, 1], [1, 0]], [0, 1], steps=4, seed=0)
        >>> result.gradients([[0, 1]], [0])["layer"].tolist()
        [1, 2]
        """
        layers = self.models[0].wiring.layers
        data, rows = check_patterns((inputs, targets), len(self.models), layers), []
        # This rate leaves weights of typical magnitude unchanged, and scales deltas exactly.
        rate = 2.0**-40
        for run, model in enumerate(self.models):
            batch, squared_gradients = WideBatch([model]), np.zeros(sum(layers))
            run_data = Patterns(*(transpose_to_lanes(values, [run], 1) for values in data))
            pattern_count = len(run_data.inputs)
            for pattern in range(pattern_count):
                deltas = batch.train_step(run_data, pattern, rate)
                squared_gradients += (deltas.astype(float) / rate) ** 2
            rms_gradients = np.sqrt(
                np.bincount(model.wiring.layer_of, squared_gradients) / layers / pattern_count
            )
            rows += [(run, layer, rms_gradients[layer]) for layer in range(1, len(layers))]
        return pd.DataFrame(rows, columns=["run", "layer", "gradient"])


def _check_nets(nets: Wiring | Iterable[Wiring]) -> list[Wiring]:
    items = check_list("nets", nets, MAX_SCORES) if isinstance(nets, Iterable) else [nets]
    if not items or not all(isinstance(net, Wiring) for net in items):
        raise TypeError(
            f"nets must be one or more Wirings (see layered_net), got {reprlib.repr(items)}"
        )
    if other_layers := {net.layers for net in items} - {items[0].layers}:
        raise ValueError(
            f"nets must have the same layers, got {items[0].layers} and {min(other_layers)}"
        )
    return items


def _check_per_net[T](name: str, value: Any, net_count: int, check: Callable[[Any], T]) -> list[T]:
    """Return a checked value for each net, from one shared value or from a list."""
    if isinstance(value, str) or not np.iterable(value):
        return [check(value)] * net_count
    items = check_list(name, value, net_count)
    if len(items) != net_count:
        raise ValueError(f"{name} must be one value or {net_count}, one per net, got {len(items)}")
    return [check(item) for item in items]


def train(
    nets: Wiring | Iterable[Wiring],
    inputs: ArrayLike,
    targets: ArrayLike,
    steps: int,
    *,
    rate: float | Iterable[float] = 0.1,
    anneal: bool = False,
    units: Units = "logistic",
    init: Init | Iterable[Init] = 1.0,
    residual: bool = False,
    test: tuple[ArrayLike, ArrayLike] | None = None,
    checkpoints: Iterable[int] | None = None,
    score_first: int | None = None,
    shuffle: bool = True,
    stop_below: float = 0,
    seed: Seed = None,
) -> Training:
    """Train each net by online gradient descent, in float32 on one core.

    One step presents one pattern, and adds `-rate` times the gradient of the loss
    `sum((output - target)**2) / 2` to each weight and bias. All nets receive their patterns in
    the same order. Biases start at 0.

    Parameters
    ----------
    nets
        One or more wirings with the same layers. Each is one run.
    inputs
        Shape (patterns, inputs), or (runs, patterns, inputs) for a separate set per net.
        Magnitudes are at most 1e6.
    targets
        Values from 0 to 1, with shape (patterns, outputs) or (runs, patterns, outputs).
    steps
        The number of steps, from 0 to 1e10.
    rate
        The learning rate, from 0 to 1,000; or a list with a rate for each net.
    anneal
        Whether the rate decays linearly towards 0, in about 100 stages.
    units
        The activation function of the hidden layers. Outputs are always logistic.
    init
        Initial weights are uniform from `-init` to `init`, which is at most 1,000. For "xavier"
        the limit is sqrt(6 / (the receiver's in-degree + the sender's out-degree)).
        A list has a value for each net.
    residual
        Whether a hidden layer as wide as the previous layer adds that layer's activations.
    test
        Held-out `(inputs, targets)`, scored at every checkpoint.
    checkpoints
        The steps at which to score the nets, besides 0 and `steps`. By default they are ends of
        epochs, about 3% apart.
    score_first
        Score only this many training patterns, to save time. All held-out patterns are scored.
    shuffle
        Whether each epoch has a new random order of patterns.
    stop_below
        A net stops at the first checkpoint at which its training error is below this value, from
        0 to 1. It keeps those weights, and its later checkpoints repeat those scores.
    seed
        An integer or a NumPy `Generator`. None takes entropy from the operating system.

    Returns
    -------
    Training
        The trained models and their scores at each checkpoint.

    Raises
    ------
    TypeError
        If `nets` are not wirings, or `test` is not a pair.
    ValueError
        If the nets' layers differ, an array has the wrong shape, or a value is out of range.
    FloatingPointError
        If the weights overflow.

    References
    ----------
    Rumelhart, Hinton and Williams (1986). Learning representations by back-propagating errors.
    Nature.

    Glorot and Bengio (2010). Understanding the difficulty of training deep feedforward neural
    networks. International Conference on Artificial Intelligence and Statistics.

    He, Zhang, Ren and Sun (2015). Deep residual learning for image recognition. arXiv:1512.03385.

    Examples
    --------
    >>> from swlib.layered import layered_net, train
    >>> inputs, exclusive_or = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    >>> net = layered_net([2, 5, 1], 2, "added", seed=0)
    >>> trained = train(net, inputs, exclusive_or, 20_000, rate=0.5, seed=0)
    >>> trained.predict(inputs).round().ravel().tolist()
    [0.0, 1.0, 1.0, 0.0]
    """
    nets, rng = _check_nets(nets), make_rng(seed)
    layers = nets[0].layers
    rates = _check_per_net("rate", rate, len(nets), check_rate)
    inits = _check_per_net("init", init, len(nets), check_init)
    trainer = make_trainer(
        layers,
        len(nets),
        (inputs, targets),
        test,
        steps,
        checkpoints,
        anneal=anneal,
        units=units,
        residual=residual,
        score_first=score_first,
        shuffle=shuffle,
        stop_below=stop_below,
    )
    checkpoint_steps = trainer.schedule.checkpoint_steps
    check_integer("nets * checkpoints", len(nets) * len(checkpoint_steps), 1, MAX_SCORES)
    order_seed, models, batch_scores = trainer.make_order_seed(rng), [], []
    for runs in itertools.batched(
        range(len(nets)), select_batch_class(layers).capacity, strict=False
    ):
        initial_models = [trainer.make_model(nets[run], inits[run], rng) for run in runs]
        batch_rates = [rates[run] for run in runs]
        batch, scores = trainer.train_models(initial_models, runs, batch_rates, order_seed)
        models += batch.get_models()
        batch_scores.append(scores)
    columns = np.concatenate(batch_scores, axis=1)
    return Training(models, checkpoint_steps, dict(zip(SCORE_NAMES, columns, strict=False)))
