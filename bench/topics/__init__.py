"""One module a topic. Its docstring says what it measures, and its `run(report)` does so."""
