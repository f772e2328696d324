"""What a model is: its text handling, network, training, export and bundle."""
