"""Takes text out of a wiki, and out of every copy that daywiki keeps."""
