"""Three cells, and model-labelled questions and statements about them."""
