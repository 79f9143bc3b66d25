"""The OpenAPI document, built from the routes and their types, and the page that shows it."""
