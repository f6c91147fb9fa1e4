"""Views that evaluate a network: the confusion matrix, scores by group, and input importance."""
