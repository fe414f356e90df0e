"""Sound as arrays: files, rates, telephone codecs and noise."""
