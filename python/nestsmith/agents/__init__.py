"""Baseline and trained agents for both environments, and their leaderboard. Only `ppo` needs PyTorch."""
