"""The experiments of Kubat, Holte & Matwin (1998), run again on their table."""
