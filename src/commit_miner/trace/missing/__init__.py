"""Which upstream commits a branch or fork has."""
