"""The taxonomy, the engines that turn commits into probabilities, and the rule for Type."""
