"""The cases of the group `tools`, and the ways in which it calls them."""
