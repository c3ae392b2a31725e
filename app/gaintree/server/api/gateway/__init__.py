"""What stands before the routers."""
