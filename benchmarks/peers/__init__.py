"""The programs that Gaintree is timed beside."""
