"""How good a network is: its predictions, its metrics, and the baselines to beat."""
