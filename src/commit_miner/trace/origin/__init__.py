"""`origin`: the commit that brought in a fixed flaw (the SZZ problem), and the releases with it."""
