"""From lockfiles to the security fixes that their packages lack, announced or not."""
