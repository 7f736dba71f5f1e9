"""Networks, training and sampling."""
