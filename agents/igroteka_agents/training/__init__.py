"""Our classes for Stable-Baselines3. A stored `.zip` names them by these paths, so they stay."""
