"""Calls over SIP and RTP, on aiosipua and aiortp."""
