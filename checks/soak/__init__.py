"""Every kind of caller at once, for a long time, while the model is replaced under them."""
