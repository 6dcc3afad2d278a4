"""The shapes of the API's answers. The server's schema and the client's types are made of them."""
