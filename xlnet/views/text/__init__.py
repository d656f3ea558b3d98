"""The sheets of a network that reads text: its Data, Predictions, Writing and Dashboard."""
