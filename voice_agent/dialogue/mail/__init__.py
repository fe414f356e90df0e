"""The mail reader's dialogue manager, after ELVIS (Walker, 2000)."""
