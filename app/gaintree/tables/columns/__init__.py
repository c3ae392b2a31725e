"""What each column is: its role, its type and its encoding."""
