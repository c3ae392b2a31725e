"""The database: its tables, the queries on them, and running the migrations."""
