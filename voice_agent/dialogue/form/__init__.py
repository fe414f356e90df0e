"""The form manager: fills slots, then presents what fits or acts on the request."""
