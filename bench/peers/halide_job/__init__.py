"""Autoschedules and compiles one kernel. It runs as a process of its own, and needs no Nestsmith."""
