"""Train sb3-contrib's MaskablePPO in the Gymnasium environment, and compare it with the rules.

pip install ".[gym]" sb3-contrib
python examples/maskable_ppo.py demo/model [STEPS]
"""

import sys
from statistics import fmean, stdev

import numpy as np
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

import mishear
from mishear.dialogue import World, rule_policy, tourist_domain
from mishear.dialogue.environment import DialogueEnv

TEST_DIALOGUES = 2000


def train(world: World, steps: int):
    """A policy in mishear's form: a function from the manager to the name of an action."""
    envs = make_vec_env(lambda: DialogueEnv(world), n_envs=16, seed=0)
    agent = MaskablePPO("MlpPolicy", envs, n_steps=128, batch_size=256, learning_rate=1e-3, seed=0)
    agent.learn(steps)

    def policy(manager, random):
        state, mask = np.array(manager.features(), np.float32), np.array(manager.allowed())
        return manager.actions[agent.predict(state, action_masks=mask, deterministic=True)[0]]

    return policy


if __name__ == "__main__":
    world = World(tourist_domain(), mishear.load(sys.argv[1], nbest=5))
    learned = train(world, int(sys.argv[2]) if len(sys.argv) > 2 else 50_000)
    rewards = {}
    for name, policy in {"rules": rule_policy, "MaskablePPO": learned}.items():
        calls = [world.start(f"test-{number}").run(policy) for number in range(TEST_DIALOGUES)]
        rewards[name] = [call.reward for call in calls]
        success = fmean(call.success for call in calls)
        print(f"{name}: reward {fmean(rewards[name]):.2f}, success {success:.1%}")
    gains = np.subtract(rewards["MaskablePPO"], rewards["rules"]).tolist()
    print(f"gain: {fmean(gains):.2f} ± {1.96 * stdev(gains) / len(gains) ** 0.5:.2f}")
