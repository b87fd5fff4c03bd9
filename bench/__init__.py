"""Benchmarks: Skein beside hand-written baselines, in one run. Each file in topics/ is one topic."""
