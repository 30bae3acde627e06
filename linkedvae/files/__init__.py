"""Spectrum tables, images and GDSII, in and out."""
