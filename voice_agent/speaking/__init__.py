"""From words to sound: voices and the prompt cache."""
