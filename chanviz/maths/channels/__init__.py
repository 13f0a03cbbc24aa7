"""Channel representations: encoding, decoding, uncertainty and smoothing."""
