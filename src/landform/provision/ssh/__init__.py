"""The remote-exec and file provisioners. This is the only package that imports asyncssh."""
