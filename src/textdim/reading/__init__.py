"""Files as people save them, read as a stream of rows with their values as typed."""
