"""From regions and a model to scores and the GeoJSON report."""
