"""From sound to meaning: turn-taking, recognizers and confidence."""
