"""What is known of a commit: records, the taxonomy, the rule for Type, and filters."""
