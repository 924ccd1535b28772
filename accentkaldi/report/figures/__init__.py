"""Figures for print. Each is saved as SVG and PDF in results/figures, and shown in the page."""
