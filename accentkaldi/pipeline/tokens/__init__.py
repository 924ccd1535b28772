"""The steps of the stage `vectors` beside the vectors themselves."""
