"""What scores a region: a learner, its networks, an operator's correction and the score scale."""

from slickdetect.model.model import DEFAULT_MODEL, SHIPPED_FOLDER, SHIPPED_MODELS, Model, load_model

__all__ = ["DEFAULT_MODEL", "SHIPPED_FOLDER", "SHIPPED_MODELS", "Model", "load_model"]
