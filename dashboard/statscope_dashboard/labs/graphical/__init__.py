"""The graphical model lab."""
