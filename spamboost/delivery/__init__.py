"""Mail in transit: verdict headers, the pipe filter and the spamd server."""
