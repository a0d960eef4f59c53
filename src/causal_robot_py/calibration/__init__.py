"""Finding the camera's mount, the table's height and the noise, with one cube in the hand."""
