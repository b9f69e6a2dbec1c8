"""The static site. `build.py` holds the pipeline; only `plugin.py` and `serve.py` know MkDocs."""
