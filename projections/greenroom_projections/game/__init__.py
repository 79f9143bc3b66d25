"""Views of what every game shares."""
