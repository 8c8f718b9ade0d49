"""The network in torch. Running the product needs none of it."""
