"""From a model's scores to plans: rules, ranking, calibration and reasons."""
