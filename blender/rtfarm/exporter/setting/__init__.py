"""The camera, the lamps, the world and the view transform."""
