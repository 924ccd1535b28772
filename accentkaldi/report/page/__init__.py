"""report.html: its templates, scripts and data."""
