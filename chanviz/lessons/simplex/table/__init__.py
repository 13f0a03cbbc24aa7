"""A table's rows as compositions: a ternary plot, with two models fitted to each group."""
