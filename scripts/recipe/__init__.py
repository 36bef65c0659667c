"""The recipe that makes the default model. scripts/rebuild-model runs it."""
