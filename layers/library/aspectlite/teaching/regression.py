"""Logistic regression that corrects given log odds, under a unit Gaussian prior."""

import numpy as np

from aspectlite.scoring.lessons import Array

_MAX_STEPS = 50
_CLOSE_ENOUGH = 1e-4  # of the loss that a whole step promises to save


def fit(features: Array, offsets: Array, targets: Array, weights: Array) -> Array:
    """The coefficients under which `offsets + features @ coefficients` best gives the targets' log odds."""
    if len(features) < features.shape[1]:
        # The answer lies in the span of the rows, where the same problem is smaller.
        basis, triangle = np.linalg.qr(features.T)
        return np.asarray(basis @ fit(triangle.T, offsets, targets, weights))

    def loss(trial: Array) -> float:
        return float(weights @ log_loss(offsets + features @ trial, targets) + trial @ trial / 2)

    coefficients = np.zeros(features.shape[1])
    for _ in range(_MAX_STEPS):
        chances = sigmoid(offsets + features @ coefficients)
        gradient = features.T @ (weights * (chances - targets)) + coefficients
        scaled = features * np.sqrt(weights * chances * (1 - chances))[:, None]
        step = np.linalg.solve(scaled.T @ scaled + np.eye(len(gradient)), gradient)
        if gradient @ step < _CLOSE_ENOUGH:
            break
        # Where the model is sure and wrong the loss is nearly straight, and a whole Newton step overshoots.
        now = loss(coefficients)
        while loss(coefficients - step) > now - gradient @ step / 4:
            step /= 2
        coefficients -= step
    return coefficients


def sigmoid(log_odds: Array) -> Array:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)


def log_loss(log_odds: Array, targets: Array) -> Array:
    return np.logaddexp(0, log_odds) - targets * log_odds
