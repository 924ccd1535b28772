"""The steps of the stage `speaker_map` that write the tables in results/."""
