import gymnasium as gym
import pytest

from igroteka.mistakes import BadType
from igroteka_agents import FastPPO, evaluate
from igroteka_agents.learning import Imitation


def test_the_experts_weight_falls_by_a_steady_factor_and_then_is_nothing():
    schedule = Imitation(share=0.5, first=9, last=1 / 9)
    weights = [schedule.weight(left) for left in (1, 0.75, 0.5, 0.49)]
    assert weights == pytest.approx([0.9, 0.5, 0.1, 0])


@pytest.mark.parametrize("name", ["tetris-small"])
@pytest.mark.parametrize(("imitation", "least", "most"), [({"last": 10}, 30, 200), (None, 0, 5)])
def test_with_no_reward_only_an_imitator_learns(name, imitation, least, most):
    envs = gym.make_vec("igroteka/TetrisSmall-v0", 32, height=6, reward={"lines": 1e-30})
    settings = {"network": "afterstate", "hidden": [], "learning_rate": 0.02, "batch_size": 256}
    learner = FastPPO(envs, imitation=imitation, ent_coef=0, vf_coef=0, samples=True, **settings)
    result = evaluate(name, learner.learn(12_000).policy(), 100, height=6)
    assert least <= result["stats"]["lines"]["mean"] <= most


def test_another_librarys_env_has_no_expert_to_imitate():
    with pytest.raises(BadType, match="an environment of Igroteka"):
        FastPPO(gym.make_vec("CartPole-v1", 2), imitation={})
