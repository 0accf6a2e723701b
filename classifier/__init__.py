"""What is learned: features, models, calibration, evaluation and explanation."""
