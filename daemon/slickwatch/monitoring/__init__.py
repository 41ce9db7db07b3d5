"""What the service tells its engineers: health, metrics and logs."""
