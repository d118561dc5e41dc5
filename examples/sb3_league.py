"""Stable-Baselines3's own PPO, trained by self-play against the league's opponents."""

from stable_baselines3 import PPO

import igroteka
import igroteka_agents as agents

TASK, ROUNDS, STEPS = "fleet-duel", 8, 40_960  # steps in a round


def main(rounds=ROUNDS, steps=STEPS):
    league = agents.LeagueEnvs(TASK, 256)  # at first its only opponent plays at random
    venv = igroteka.sb3_vec_env(league)
    model = PPO("MlpPolicy", venv, 2e-3, n_steps=20, batch_size=1024, n_epochs=4, gamma=1, seed=0)
    for _ in range(rounds):
        model.learn(steps, reset_num_timesteps=False)
        print({name: round(score, 2) for name, score in league.scores.items()})
        league.add_snapshot(model)  # a frozen copy, which new matches may meet

    def trained(envs):
        return lambda observations, masks, starts: model.predict(observations)[0]

    return agents.tournament(TASK, ["random", "easy", trained], matches=200)


if __name__ == "__main__":
    print(main())
