"""The Dirichlet distribution, with its regions, divergences and evidence."""
