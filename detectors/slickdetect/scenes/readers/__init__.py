"""One module a product family, and the parts that they share."""
