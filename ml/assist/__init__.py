"""The Django app that puts the pre-labeller to work: suggestions, help in the editor, suspects."""
