"""From a recipe to a checkpoint: read, prepare, add noise, batch, learn."""

from dhyan_model.training.recipe import Recipe
from dhyan_model.training.run import train

__all__ = ["Recipe", "train"]
