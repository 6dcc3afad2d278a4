"""The API's OpenAPI schema, made from its endpoints, and a page to read it on."""
