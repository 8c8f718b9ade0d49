"""One lasting list of people on the map, from many scans."""
