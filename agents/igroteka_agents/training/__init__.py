"""Training with Stable-Baselines3. `config`, `folder` and `curve` import no torch."""
