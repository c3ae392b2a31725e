"""A model as one versioned document of flat lists: what is stored, exported and imported."""

FORMAT = "gaintree"
VERSION = 3
