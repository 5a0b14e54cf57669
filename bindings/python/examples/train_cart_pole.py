"""Trains a linear policy to balance the cart-pole, by the cross-entropy method. Each environment tries one policy."""

import argparse

import numpy as np
from numpy.typing import NDArray

from rockfall.envs import CartPoleEnv

POPULATION, ELITE, MOST_GENERATIONS = 128, 12, 20
# The mean return of a policy that counts as balancing, out of 500.
GOAL = 475


def returns_of(envs: CartPoleEnv, policies: NDArray[np.float64], seed: int) -> NDArray[np.float64]:
    """The return of each environment's first episode."""
    observations, _ = envs.reset(seed=seed)
    returns, is_running = np.zeros(envs.num_envs), np.ones(envs.num_envs, np.bool_)
    while is_running.any():
        observations, rewards, terminated, truncated, _ = envs.step(
            (policies * observations).sum(axis=1, keepdims=True)
        )
        returns += rewards * is_running
        is_running &= ~(terminated | truncated)
    return returns


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="auto")
    envs = CartPoleEnv(POPULATION, backend=parser.parse_args().backend)
    random, mean, spread = np.random.default_rng(0), np.zeros(4), np.full(4, 2.0)
    for generation in range(MOST_GENERATIONS):
        policies = random.normal(mean, spread, (POPULATION, 4))
        elite = policies[np.argsort(returns_of(envs, policies, seed=1000 * generation))[-ELITE:]]
        mean, spread = elite.mean(axis=0), elite.std(axis=0) + 0.1
        score = returns_of(envs, mean, seed=10**6 + 1000 * generation).mean()
        print(f"generation {generation}: the mean policy lasts {score:.0f} steps of 500")
        if score >= GOAL:
            print(f"balanced, with the gains {mean.round(2)}")
            return
    raise SystemExit("the policy did not learn to balance")


if __name__ == "__main__":
    main()
