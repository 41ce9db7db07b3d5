"""Ships' own position reports: read from the user's files, indexed once, and joined into tracks."""
