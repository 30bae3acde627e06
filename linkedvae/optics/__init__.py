"""Frozen, validated values. Lengths are in nanometres, and time goes as exp(-iωt), so Im ε > 0 is loss."""
