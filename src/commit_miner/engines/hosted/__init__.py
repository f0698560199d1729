"""What the engines that ask a host share: what is sent, the cache, and the run."""
