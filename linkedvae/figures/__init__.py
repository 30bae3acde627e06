"""Plotly figures, shared by the pages, the report and the docs."""
