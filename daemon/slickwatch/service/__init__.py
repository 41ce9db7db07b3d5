"""The running service: its start and stop, its main loop, and what it records of each scene."""
