"""Images, masks and true maps, in their own units."""
