"""Wind, currents and sea ice on grids: what the files hold, and the part of it that lies around a scene."""
