"""The OpenAPI document, built from the routes and their types, and the page that shows it."""

# The schema names the routes' types, so their package is loaded first, whichever is asked for.
import greenroom_service.http.routes  # noqa: F401
