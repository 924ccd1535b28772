"""One module for each stage; `pipeline.runner` gives their order."""
